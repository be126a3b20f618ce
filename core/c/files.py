"""Reads and writes C files as text without changing a byte, whatever their encoding and line ends."""

import itertools
import os
from pathlib import Path

from core.support.files import write_atomically


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def read(path: Path) -> str:
    """The file's text with its own line ends, or nothing if there is no such file."""
    try:
        return decode(path.read_bytes())
    except FileNotFoundError:
        return ""


def write(path: Path, text: str) -> None:
    """Replace the file in one step, if it differs. Empty text removes it."""
    if read(path) == text:
        return
    if not text:
        path.unlink()
        return
    write_atomically(path, encode(text))


def save_copy(path: Path) -> Path:
    """Copies the file to `<name>.saved`, or to a numbered name if that is taken."""
    names = (path.with_name(f"{path.name}.saved{f'.{n}' if n else ''}") for n in itertools.count())
    copy = next(name for name in names if not os.path.lexists(name))
    write(copy, read(path))
    return copy
