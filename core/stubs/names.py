"""Names that a stub must steer around: the project's macros and identifiers, and the C library's symbols."""

import ctypes
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from core.stubs.files import decode
from core.stubs.outline import identifiers

_SUFFIX = re.compile(rb"_s(?:ymbolic|tub)\b")
_MACRO = re.compile(rb"#[ \t]*(define|undef)[ \t]+(\w+)")


def taken_names(files: Iterable[str]) -> set[str]:
    """The project's own names that a stub's variable might collide with."""
    return {name for file in files for name in _scan(file, _modified(file))["taken"]}


def macros_among(names: set[str], files: Iterable[str], directive: str = "define") -> set[str]:
    """Those of the names that the files #define, or #undef, in any branch."""
    return {name for file in files for name in names & _scan(file, _modified(file))[directive]}


def in_c_library(name: str) -> bool:
    """Whether the C library has the symbol. Python itself links that library and the maths one."""
    return hasattr(_own_process(), name)


@cache
def _own_process() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def _modified(file: str) -> int:
    return os.stat(file).st_mtime_ns  # noqa: PTH116 (a Path for each header of each source is slow)


@cache
def _scan(file: str, _version: int) -> dict[str, set[str]]:
    data = Path(file).read_bytes()
    words = identifiers(decode(data)) if _SUFFIX.search(data) and not file.endswith("_stub.h") else set()
    found = {"taken": {word for word in words if word.endswith(("_symbolic", "_stub"))}}
    found |= {"define": set(), "undef": set()}
    for directive, name in _MACRO.findall(data):
        found[directive.decode()].add(name.decode())
    return found
