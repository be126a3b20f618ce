"""Hashes what a stub or an object was made from, to tell whether it must be made again."""

import os
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from core.c.commands import Unit
from core.support.hashing import digest, hash_file

_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")
_INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_CORE = Path(__file__).parents[1]
# Understudy's own code and templates are inputs too, so that an upgrade makes everything again.
_OWN_PACKAGES = ("c", "stubs", "support")


class InputHashes:
    """Reads each file once, so make a new one when files may have changed."""

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._compilers: dict[str, str] = {}

    def of(self, paths: Iterable[str]) -> str:
        """A path that ends in a slash stands for the names of the headers in that folder."""
        hashes = []
        for path in paths:
            if path not in self._files:
                self._files[path] = _hash_path(path)
            hashes.append(self._files[path])
        return digest(" ".join(hashes))

    def of_command(self, unit: Unit, compiler: str) -> str:
        """Covers the unit's command, the compiler's program and environment, and Understudy itself."""
        if compiler not in self._compilers:
            found = shutil.which(compiler)
            status = Path(found).stat() if found else None
            self._compilers[compiler] = digest(
                status and (status.st_size, status.st_mtime_ns),
                [os.environ.get(name, "") for name in _INCLUDE_VARIABLES],
                hash_own_code(),
            )
        return digest(self._compilers[compiler], unit.source, unit.command_text, unit.read_after)


@cache
def hash_own_code() -> str:
    return digest(*map(hash_file, own_files()))


def own_files() -> list[str]:
    """Understudy's modules and templates that can change a stub or its object."""
    return sorted(
        f"{folder}/{name}"
        for package in _OWN_PACKAGES
        for folder, _, names in os.walk(_CORE / package)
        if not folder.endswith("__pycache__")
        for name in names
    )


def _hash_path(path: str) -> str:
    """Empty for what cannot be read."""
    try:
        if not path.endswith("/"):
            return hash_file(path)
        headers = sorted(entry.name for entry in os.scandir(path) if entry.name.endswith(_HEADER_SUFFIXES))
    except OSError:
        return ""
    return digest(headers) if headers else ""
