"""Keeps keys and RPC addresses out of what we print and store."""

import re
from collections.abc import Iterable
from pathlib import Path

_URL = re.compile(r"\b(?:https?|wss?)://[^\s\"'<>)]+")
_SHORTEST_SECRET = 8  # shorter values are flags and counts, and would blank ordinary words


class Redactor:
    def __init__(self, dotenv: Path) -> None:
        text = dotenv.read_text(errors="replace") if dotenv.is_file() else ""
        self._secrets: list[str] = []
        self.add(re.findall(r"""^[^#=\n]+=[ \t]*["']?([^"'\s]+)""", text, re.MULTILINE))

    def add(self, secrets: Iterable[str]) -> None:
        long_enough = (secret for secret in secrets if len(secret) >= _SHORTEST_SECRET)
        self._secrets = sorted({*self._secrets, *long_enough}, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        text = _URL.sub("<url>", text)
        for secret in self._secrets:
            text = text.replace(secret, "<secret>")
        return text
