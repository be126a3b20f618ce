"""Tells the build tool when one of our build steps must run again."""

import os
from pathlib import Path

from core.c import files


def write_stamp(folder: Path, read: set[str]) -> None:
    """Marks a build step as done, until one of the files that it read changes."""
    inputs = sorted({os.path.normpath(path) for path in read if not path.endswith("/")})
    stamp = folder / "stamp"
    (folder / "stamp.d").write_bytes(
        files.encode(f"{_for_make(str(stamp))}: " + " \\\n  ".join(map(_for_make, inputs)) + "\n")
    )
    stamp.touch()


def _for_make(path: str) -> str:
    return path.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#")
