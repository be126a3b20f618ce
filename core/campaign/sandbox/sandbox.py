"""Private copies of a project, so that nothing a campaign or a mutant does reaches the user's files."""

import fcntl
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from core.support.errors import UnderstudyError

_PREFIX = "understudy-work-"
MAX_FILES = 500_000
MAX_BYTES = 8_000_000_000


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. Those that killed runs left behind, which nobody holds a lock on, go first."""
    parent = Path(tempfile.gettempdir()).resolve()
    for lock in parent.glob(f"{_PREFIX}*/lock"):
        with suppress(OSError), lock.open() as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as name,
        Path(name, "locking").open("w") as held,
    ):
        fcntl.flock(held, fcntl.LOCK_EX)
        Path(name, "locking").rename(Path(name, "lock"))  # never visible unlocked
        yield Path(name)


class Treatment(Enum):
    """What a sandbox does with one of the user's files or folders."""

    COPY = auto()
    LOOK_INSIDE = auto()  # leave it out, but a folder may hold something to copy
    SKIP = auto()
    LINK = auto()  # link to the user's own


@dataclass(frozen=True)
class Sandbox:
    """Files at their own absolute paths under `top`, so that `../sibling` and symlinks still resolve."""

    top: Path

    def at(self, real: Path) -> Path:
        assert real.is_absolute()
        return self.top / os.path.normpath(real).lstrip("/")  # `relative_to` is too slow for every file

    def real(self, copy: Path) -> Path:
        return "/" / copy.relative_to(self.top)

    def as_real(self, text: str) -> str:
        """A tool's output, with the user's own paths in it."""
        return text.replace(str(self.top), "")

    def take(self, paths: Iterable[Path], treatment: Callable[[Path], Treatment]) -> None:
        """Copy in the real paths and what is below them.

        What a symlink points to is copied too, and the link points at the copy.
        """
        for real, mode in _survey(paths, treatment):
            copy = self.at(real)
            if os.path.lexists(copy):
                continue
            copy.parent.mkdir(parents=True, exist_ok=True)
            if mode is None:
                copy.symlink_to(real.resolve())
            elif stat.S_ISDIR(mode):
                copy.mkdir()
            elif stat.S_ISLNK(mode):
                copy.symlink_to(os.path.relpath(os.path.realpath(real), real.parent))
            else:
                shutil.copyfile(real, copy)
                copy.chmod(mode | stat.S_IWUSR)

    def clone(self, top: Path, private: Sequence[Path]) -> Sandbox:
        """Only what lies under the real paths `private` gets a copy of its own; the rest is hard-linked."""
        prefixes = tuple(f"{self.at(path)}/" for path in private)

        def copy(source: str, destination: str) -> None:
            is_private = f"{source}/".startswith(prefixes) and "/node_modules/" not in source
            (shutil.copy2 if is_private else os.link)(source, destination)

        shutil.copytree(self.top, top, symlinks=True, copy_function=copy)
        return Sandbox(top)

    def link_around(self, root: Path, top: Path) -> None:
        """Link to the user's own files wherever this has none, beside each folder from `root` up to `top`."""
        for folder in (folder for folder in root.parents if folder.is_relative_to(top)):
            with suppress(PermissionError):
                for real in folder.iterdir():
                    if not os.path.lexists(self.at(real)):
                        self.at(real).symlink_to(real)

    def write(self, real: Path, text: str) -> None:
        """Replace a file without touching the other sandboxes that are hard-linked to it."""
        copy = self.at(real).resolve()
        mode = copy.stat().st_mode
        copy.unlink()
        copy.write_bytes(text.encode(errors="surrogateescape"))
        copy.chmod(mode)

    def reset(self, paths: Iterable[Path], origin: Sandbox, leave: Iterable[Path] = ()) -> None:
        """Undo every change under the real `paths` since this was cloned from `origin`.

        `leave` has files and folders of this copy that stay as they are.
        """
        prefixes = tuple(f"{path}/" for path in leave)
        for path in paths:
            _restore(str(self.at(path)), str(origin.at(path)), prefixes)

    def signatures(self, paths: Iterable[Path]) -> dict[Path, object]:
        """Enough to tell later whether anything under these real paths has changed."""
        copies = map(self.at, paths)
        return {file: _signature(str(file)) for copy in copies for file in (copy, *copy.rglob("*"))}


def _survey(paths: Iterable[Path], treatment: Callable[[Path], Treatment]) -> list[tuple[Path, int | None]]:
    """What to copy, with its mode, or with none to link to it. It refuses before anything is copied."""
    normal = (Path(os.path.normpath(path)) for path in paths)
    pending = [next((up for up in reversed(path.parents) if up.is_symlink()), path) for path in normal]
    seen: set[Path] = set()
    found: list[tuple[Path, int | None]] = []
    size = 0
    while pending:
        path = pending.pop()
        if path in seen or not os.path.lexists(path) or path.name.startswith(_PREFIX):
            continue
        seen.add(path)
        status, wanted = path.lstat(), treatment(path)
        is_link, is_folder = stat.S_ISLNK(status.st_mode), stat.S_ISDIR(status.st_mode)
        if wanted is Treatment.SKIP:
            continue
        if wanted is Treatment.LINK or (is_link and _is_program(Path(os.path.realpath(path)))):
            found.append((path, None))
            continue
        is_plain = is_link or is_folder or stat.S_ISREG(status.st_mode)
        if (is_link and path.is_dir()) or (wanted is Treatment.COPY and is_plain):
            found.append((path, status.st_mode))
            size += status.st_size
            pending += [Path(os.path.realpath(path))] if is_link else []
        if is_folder:
            pending += path.iterdir()
        if len(seen) > MAX_FILES or size > MAX_BYTES:
            raise UnderstudyError(
                f"the files to copy pass {MAX_FILES:,} files or {MAX_BYTES // 10**9} GB, at {path}",
                "Remove the link or setting that brings in that folder.",
            )
    return found


def _is_program(path: Path) -> bool:
    """An installed program, such as a virtual environment's Python, works only where it is."""
    return path.parent.name == "bin" and path.is_file() and os.access(path, os.X_OK)


def _restore(copy: str, original: str, leave: tuple[str, ...]) -> None:
    """On strings, not Paths, which would triple the cost of a scan that follows every run."""
    now, then = _signature(copy), _signature(original)
    if now == then == "folder":
        for name in {*os.listdir(copy), *os.listdir(original)} - {"node_modules"}:  # noqa: PTH208
            _restore(f"{copy}/{name}", f"{original}/{name}", leave)
    elif now != then and not f"{copy}/".startswith(leave):
        if now == "folder":
            shutil.rmtree(copy)
        else:
            Path(copy).unlink(missing_ok=True)
        if then == "folder":
            shutil.copytree(original, copy, symlinks=True)
        elif then:
            shutil.copy2(original, copy, follow_symlinks=False)


def _signature(path: str) -> object:
    try:
        status = os.lstat(path)
    except FileNotFoundError, NotADirectoryError:
        return None
    if stat.S_ISLNK(status.st_mode):
        return Path(path).readlink()
    return "folder" if stat.S_ISDIR(status.st_mode) else (status.st_size, status.st_mtime_ns, status.st_mode)
