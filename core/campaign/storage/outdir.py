"""The folder that a campaign writes to."""

from collections.abc import Container, Mapping
from pathlib import Path

from core.support.errors import UnderstudyError
from core.support.files import write_atomically

_IGNORE_ALL = "# Written by Understudy, which may replace anything in this folder.\n*\n"


def is_ours(folder: Path) -> bool:
    marker = folder / ".gitignore"
    if not marker.is_file():
        return False
    text = marker.read_text(errors="replace")
    # It is empty for a moment while another run creates the folder.
    return text == _IGNORE_ALL or (not text and list(folder.iterdir()) == [marker])


class Outdir:
    def __init__(self, path: Path) -> None:
        if path.exists() and not is_ours(path) and (not path.is_dir() or any(path.iterdir())):
            raise UnderstudyError(
                f"{path} holds files that Understudy did not write",
                "Choose an empty or new folder with --outdir.",
            )
        self.path = path

    def create(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        if not (marker := self.path / ".gitignore").exists() or not marker.stat().st_size:
            marker.write_text(_IGNORE_ALL)

    def write(self, name: str, text: str) -> Path:
        self.create()
        write_atomically(self.path / name, text.encode())
        return self.path / name

    def replace_folder(self, name: str, files: Mapping[str, str], keep: Container[str] = ()) -> None:
        for old in (self.path / name).glob("[!.]*"):  # a hidden file is another run's draft
            if old.name not in files and old.name not in keep:
                old.unlink(missing_ok=True)
        for file, text in files.items():
            self.write(f"{name}/{file}", text)
