"""Reading and writing so that no byte changes and no reader sees half a file."""

import fcntl
import hashlib
import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_TOKEN = re.compile(r'"(?:\\.|[^"\\\n])*"|\w+|\S')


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
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(encode(text))
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_copy(path: Path) -> Path:
    """Copies the file to `<name>.saved`, or to a numbered name if that is taken."""
    names = (path.with_name(f"{path.name}.saved{f'.{n}' if n else ''}") for n in itertools.count())
    copy = next(name for name in names if not os.path.lexists(name))
    write(copy, read(path))
    return copy


def digest(*parts: str) -> str:
    return hashlib.sha1(encode("\0".join(parts)), usedforsecurity=False).hexdigest()


def fingerprint(text: str) -> str:
    """A short digest that reformatting does not change."""
    return digest(*_TOKEN.findall(text))[:8]


def with_whole_strings(text: str) -> str:
    """Joins the string literals that a formatter broke across lines."""
    return re.sub(r'"[ \t\\]*\r?\n\s*"', "", text)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        yield
