"""Keeps keys and RPC addresses out of what we print, store and send."""

import json
import logging
import os
import re
import threading
from collections.abc import Iterable, Iterator
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values

SECRET_NAME = re.compile(
    r"KEY|TOKEN|SECRET|PASS(?:WORD|PHRASE)|MNEMONIC|PRIVATE|RPC|JWT|(?:^|_)PK(?:$|_)", re.I
)
_URL = re.compile(r"\b(?:https?|wss?)://[^\s\"'`<>)]+")
_SECRET_SETTING = re.compile(
    r"""(\w*(?:key|token|secret|password|mnemonic|jwt)["']?\s*[=:]\s*["'])[^"'$\n]+""", re.I
)
_PRIVATE_KEY = re.compile(r"""(?<=["'])0x[0-9a-fA-F]{64}(?=["']\s*[,\]])""")
_WORD_OF_32_BYTES = re.compile(r"(?:0x)?[0-9a-fA-F]{64}")
# With the rounded form that forge puts after a large one: `[5.146e74]`.
_NUMBER = re.compile(r"(?:0x)?([0-9a-f]{8,})(?: \[-?[\d.]+e\d+\])?", re.I)
_PART = re.compile(r"[\w-]{16,}")  # of a list of keys, or of a URL
_BEFORE_ELLIPSIS = re.compile(r"(?=…|\.\.\.)")
_SHORTEST_SECRET = 8  # shorter values are flags and counts, and would blank ordinary words
_TELLING_DIGITS = 20  # so many in a row give a key away, even where a mutant has changed the rest
_KEY_SIZED_DIGITS = 60
_BLANK = "<secret>"

# It would warn of each line of shell code in a file such as .envrc.
logging.getLogger("dotenv.main").disabled = True


def dotenv(file: Path) -> dict[str, str]:
    text = file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
    return {name: value for name, value in dotenv_values(stream=StringIO(text)).items() if value is not None}


class Redactor:
    """Called with a text, it blanks each secret that it knows."""

    def __init__(self, root: Path) -> None:
        self._texts: set[str] = set()
        self._digits: set[str] = set()
        self._pattern: re.Pattern[str] | None = None
        self._adding = threading.Lock()
        files = (
            file for file in root.glob(".env*") if file.suffix not in (".example", ".sample", ".template")
        )
        self.add(value for file in files for name, value in dotenv(file).items() if name != "FOUNDRY_PROFILE")
        self.add(
            v for name, v in os.environ.items() if SECRET_NAME.search(name) or _WORD_OF_32_BYTES.fullmatch(v)
        )

    def add(self, secrets: Iterable[str]) -> None:
        parts = (part for whole in secrets for part in (whole, *_PART.findall(whole)))
        if new := {part for part in parts if len(part) >= _SHORTEST_SECRET} - self._texts:
            with self._adding:
                self._add(new)

    def _add(self, secrets: set[str]) -> None:
        # The sets are replaced, not updated, because other threads may be reading them.
        self._digits = self._digits | {r for s in secrets for digits in _as_digits(s) for r in _runs(digits)}
        self._texts = self._texts | secrets | {json.dumps(s, ensure_ascii=False)[1:-1] for s in secrets}
        longest_first = sorted(self._texts, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)), re.I) if self._texts else None

    def __call__(self, text: str) -> str:
        *cut_short, rest = _BEFORE_ELLIPSIS.split(_URL.sub("<url>", text))
        text = "".join([*map(self._without_start_of_secret, cut_short), rest])
        if any(self._gives_away(number[1]) for number in _NUMBER.finditer(text)):
            # Beside a key, another number of its size is likely to be what a mutant made of it.
            text = _NUMBER.sub(self._blanked, text)
        return self._pattern.sub(_BLANK, text) if self._pattern else text

    def _without_start_of_secret(self, text: str) -> str:
        """Assertion libraries shorten a long value, and end it with an ellipsis."""
        starts = (secret[:n] for secret in self._texts for n in range(_SHORTEST_SECRET, len(secret) + 1))
        start = max(filter(text.endswith, starts), key=len, default="")
        return text.removesuffix(start) + _BLANK if start else text

    def _blanked(self, number: re.Match[str]) -> str:
        is_key_sized = len(number[1].lstrip("0")) >= _KEY_SIZED_DIGITS
        return _BLANK if is_key_sized or self._gives_away(number[1]) else number[0]

    def _gives_away(self, digits: str) -> bool:
        digits = digits.lower()
        return any(run in digits for run in self._digits)

    def config(self, text: str) -> str:
        """A config file that still parses, without the addresses and keys that are written into it."""
        text = _SECRET_SETTING.sub(r"\1secret", _URL.sub("http://secret.invalid", text))
        return _PRIVATE_KEY.sub("0x" + "1" * 64, text)


def _as_digits(secret: str) -> Iterator[str]:
    """The ways a tool may print a secret as a number: its bytes in hex, and its value in hex and decimal."""
    yield secret.encode(errors="replace").hex()
    if not (number := _NUMBER.fullmatch(secret)):
        return
    values = {int(number[1], 16), *([int(secret)] if secret.isdigit() else [])}
    # As a signed number, one with its top bit set is negative.
    values |= {2**256 - value for value in values if 2**255 <= value < 2**256}
    yield from (
        spelt for value in values if value.bit_length() <= 512 for spelt in (f"{value:x}", str(value))
    )


def _runs(digits: str) -> Iterator[str]:
    """Pieces that are enough to recognise it by. Some of them outlast a change at either end."""
    if len(digits) >= _SHORTEST_SECRET:
        starts = range(0, max(1, len(digits) - _TELLING_DIGITS + 1), _TELLING_DIGITS // 4)
        pieces = (digits[start : start + _TELLING_DIGITS] for start in starts)
        # A run of one digit is also in every round number.
        yield from (piece for piece in pieces if len(set(piece)) > 2 or piece == digits)
