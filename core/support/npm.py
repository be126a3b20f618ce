"""Packages from npm, kept in the user's cache folder."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from core.support import process
from core.support.errors import UnderstudyError

DOWNLOAD_SECONDS = 300


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "understudy"


def install(package: str, destination: Path, finish: Callable[[Path], None] = lambda staged: None) -> None:
    """The destination appears whole or not at all. `finish` may add files before it does."""
    if not (shutil.which("npm") and shutil.which("node")):
        raise UnderstudyError("Node.js and npm are not on PATH")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        staged = Path(scratch, "package")
        staged.mkdir()
        flags = ["--prefix", str(staged), "--ignore-scripts", "--no-audit", "--no-fund"]
        installed = process.run(["npm", "install", *flags, package], timeout=DOWNLOAD_SECONDS)
        if installed.returncode:
            raise UnderstudyError("\n".join(installed.stderr.splitlines()[:3]) or "timed out")
        finish(staged)
        with suppress(OSError):  # another run got there first
            staged.rename(destination)
