"""Keeps keys and RPC addresses out of what we print and store."""

import re
from collections.abc import Iterable

_URL = re.compile(r"\b(?:https?|wss?)://[^\s\"'<>)]+")
_SHORTEST_SECRET = 8  # shorter values are flags and counts, and would blank ordinary words


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted({s for s in secrets if len(s) >= _SHORTEST_SECRET}, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        text = _URL.sub("<url>", text)
        for secret in self._secrets:
            text = text.replace(secret, "<secret>")
        return text
