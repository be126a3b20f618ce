"""The folder that a campaign writes to."""

import os
import shutil
from pathlib import Path

from core.errors import UnderstudyError

_IGNORE_ALL = "# Written by Understudy, which may replace anything in this folder.\n*\n"


def is_ours(folder: Path) -> bool:
    marker = folder / ".gitignore"
    return marker.is_file() and marker.read_text(errors="replace") == _IGNORE_ALL


class Outdir:
    def __init__(self, path: Path) -> None:
        if path.exists() and not is_ours(path) and (not path.is_dir() or any(path.iterdir())):
            raise UnderstudyError(
                f"{path} holds files that Understudy did not write",
                "Choose an empty or new folder with --outdir.",
            )
        self.path = path

    def write(self, name: str, text: str) -> Path:
        """A reader sees the old file or the new one, never half of it."""
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        (self.path / ".gitignore").write_text(_IGNORE_ALL)
        partial = file.with_name(f"{file.name}.{os.getpid()}.partial")
        partial.write_text(text, encoding="utf-8")
        return partial.replace(file)

    def clear(self, subfolder: str) -> None:
        shutil.rmtree(self.path / subfolder, ignore_errors=True)
