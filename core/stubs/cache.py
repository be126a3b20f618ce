"""Remembers what each sync read, so that the next can tell from content alone that nothing changed."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.stubs import files
from core.stubs.commands import Unit
from core.stubs.layout import Layout, StubFiles

_ENGINE = sorted(map(str, Path(__file__).parent.glob("*.py")))
_HEADERS = (".h", ".hpp", ".hh", ".hxx")
_INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")


class Contents(dict[str, str]):
    """Digests of files, each read once. A path that ends in a slash stands for a folder's headers."""

    def __missing__(self, path: str) -> str:
        self[path] = ""
        with suppress(OSError):
            if path.endswith("/"):
                names = sorted(entry.name for entry in os.scandir(path) if entry.name.endswith(_HEADERS))
                self[path] = files.digest(*names) if names else ""
            else:
                self[path] = hashlib.sha1(Path(path).read_bytes(), usedforsecurity=False).hexdigest()
        return self[path]

    def of(self, paths: Iterable[str]) -> str:
        return files.digest(*map(self.__getitem__, paths))

    def of_command(self, unit: Unit, compiler: str) -> str:
        key = f"\0{compiler}"
        if key not in self:
            found = shutil.which(compiler)
            status = Path(found).stat() if found else None
            self[key] = files.digest(
                str(status and (status.st_size, status.st_mtime_ns)),
                self.of(_ENGINE),
                *(os.environ.get(name, "") for name in _INCLUDE_VARIABLES),
            )
        return files.digest(self[key], str(unit.source), unit.command_text, *map(str, unit.read_after))


@dataclass(frozen=True)
class Record:
    """One configuration's last sync of one source."""

    database: str
    compiler: str
    command: str
    inputs: list[str]
    inputs_digest: str
    stub_digest: str
    claims: list[str]
    active: list[str]
    selectors: list[str]
    unstubbed: list[str]
    headers: list[str]
    parts: list[str]

    @property
    def names(self) -> list[str]:
        return [claim.split()[0] for claim in self.claims]

    def has_same_inputs(self, contents: Contents) -> bool:
        return contents.of(self.inputs) == self.inputs_digest

    def is_fresh(self, unit: Unit, stub: str, contents: Contents) -> bool:
        return (
            self.stub_digest == stub
            and self.command == contents.of_command(unit, self.compiler)
            and self.has_same_inputs(contents)
        )


def watched_folders(unit: Unit, inputs: list[str]) -> list[str]:
    """The folders where a new header would hide one that the source includes now."""
    folders = {f"{unit.source.parent}/"}
    folders |= {f"{os.path.normpath(unit.directory / folder)}/" for folder in unit.flags.include_folders}
    parents = {path[: path.rfind("/") + 1] for path in inputs}
    below = {parent[len(folder) :] for parent in parents for folder in folders if parent.startswith(folder)}
    return sorted({folder + part for folder in folders for part in below})


def _path(layout: Layout, stub: StubFiles) -> Path:
    return layout.cache / f"{files.digest(str(stub.code))}.json"


def load_records(layout: Layout, stub: StubFiles) -> dict[str, Record]:
    try:
        stored = json.loads(_path(layout, stub).read_bytes())
        return {identity: Record(**fields) for identity, fields in stored.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        # Only time is lost without it.
        return {}


def store_records(layout: Layout, stub: StubFiles, records: dict[str, Record]) -> None:
    files.write(_path(layout, stub), json.dumps({key: vars(record) for key, record in records.items()}))
