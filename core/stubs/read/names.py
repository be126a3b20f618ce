"""Finds the project's macros and identifiers that could collide with a stub's names."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from core.c.files import decode
from core.stubs.read.outline import identifiers

_SUFFIX = re.compile(rb"_s(?:ymbolic|tub)\b")
_MACRO = re.compile(rb"#[ \t]*(?:define|undef)[ \t]+(\w+)")


@dataclass(frozen=True)
class _Scan:
    taken: set[str]
    # The offset of the last #define or #undef of each name, in any branch.
    macros: dict[str, int]


def taken_names(files: Iterable[str]) -> set[str]:
    """The project's own names that a stub's variable might collide with."""
    return {name for file in files for name in _scan(file, _modified(file)).taken}


def macros_among(names: set[str], files: Iterable[str]) -> set[str]:
    return {name for file in files for name in names & _scan(file, _modified(file)).macros.keys()}


def macro_offsets(file: str) -> dict[str, int]:
    return _scan(file, _modified(file)).macros


def _modified(file: str) -> int:
    return os.stat(file).st_mtime_ns  # noqa: PTH116 (a Path for each header of each source is slow)


@cache
def _scan(file: str, _version: int) -> _Scan:
    """`_version` only makes the cache miss when the file has changed."""
    data = Path(file).read_bytes()
    words = identifiers(decode(data)) if _SUFFIX.search(data) and not file.endswith("_stub.h") else set()
    return _Scan(
        {word for word in words if word.endswith(("_symbolic", "_stub"))},
        {found[1].decode(): found.start() for found in _MACRO.finditer(data)},
    )
