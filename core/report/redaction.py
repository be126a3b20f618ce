"""Keeps keys and RPC addresses out of what we print, store and send."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|MNEMONIC|RPC|JWT", re.IGNORECASE)
_URL = re.compile(r"\b(?:https?|wss?)://[^\s\"'`<>)]+")
_SECRET_SETTING = re.compile(
    r"""(\w*(?:key|token|secret|password|mnemonic|jwt)["']?\s*[=:]\s*["'])[^"'$\n]+""", re.I
)
_PRIVATE_KEY = re.compile(r"""(?<=["'])0x[0-9a-fA-F]{64}(?=["']\s*[,\]])""")
_SHORTEST_SECRET = 8  # shorter values are flags and counts, and would blank ordinary words


def dotenv(file: Path) -> dict[str, str]:
    text = file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    lines = re.findall(
        r"""^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))""", text, re.MULTILINE
    )
    return {name: "".join(spellings) for name, *spellings in lines}


class Redactor:
    def __init__(self, dotenv_file: Path) -> None:
        self._secrets: list[str] = []
        self.add(value for name, value in dotenv(dotenv_file).items() if name != "FOUNDRY_PROFILE")
        self.add(value for name, value in os.environ.items() if SECRET_NAME.search(name))

    def add(self, secrets: Iterable[str]) -> None:
        long_enough = (secret for secret in secrets if len(secret) >= _SHORTEST_SECRET)
        self._secrets = sorted({*self._secrets, *long_enough}, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        text = _URL.sub("<url>", text)
        for secret in self._secrets:
            text = text.replace(secret, "<secret>")
        return text

    def config(self, text: str) -> str:
        """A config file that still parses, without the addresses and keys that are written into it."""
        text = _SECRET_SETTING.sub(r"\1secret", _URL.sub("http://secret.invalid", text))
        return _PRIVATE_KEY.sub("0x" + "1" * 64, text)
