"""Remembers what each sync read, so that the next can tell from content alone that nothing changed."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from core.c import files
from core.c.checksums import stored_checksum
from core.c.commands import Unit
from core.c.input_hashes import InputHashes
from core.stubs.layout import Layout, StubFiles


@dataclass(frozen=True)
class SyncRecord:
    """One configuration's last sync of one source."""

    database: str
    compiler: str
    command: str
    inputs: list[str]
    inputs_digest: str
    stub_digest: str
    # The name and signature of each symbol that this configuration needs.
    claims: list[str]
    # The rest are as in `ParsedSource` and `SymbolTable`.
    active: list[str]
    selectors: list[str]
    unstubbed: list[str]
    headers: list[str]
    parts: list[str]

    @property
    def names(self) -> list[str]:
        return [claim.split()[0] for claim in self.claims]

    def has_same_inputs(self, hashes: InputHashes) -> bool:
        return hashes.of(self.inputs) == self.inputs_digest

    def is_fresh(self, unit: Unit, stub: str, hashes: InputHashes) -> bool:
        return (
            self.stub_digest == stub
            and self.command == hashes.of_command(unit, self.compiler)
            and self.has_same_inputs(hashes)
        )


def watched_folders(unit: Unit, inputs: list[str]) -> list[str]:
    """The folders where a new header would hide one that the source includes now."""
    folders = {f"{unit.source.parent}/"}
    folders |= {f"{os.path.normpath(unit.directory / folder)}/" for folder in unit.flags.include_folders}
    parents = {path[: path.rfind("/") + 1] for path in inputs}
    below = {parent[len(folder) :] for parent in parents for folder in folders if parent.startswith(folder)}
    return sorted({folder + part for folder in folders for part in below})


def _path(layout: Layout, stub: StubFiles) -> Path:
    return layout.cache / f"{stored_checksum(str(stub.code))}.json"


def load_records(layout: Layout, stub: StubFiles) -> dict[str, SyncRecord]:
    try:
        stored = json.loads(_path(layout, stub).read_bytes())
        return {identity: SyncRecord(**fields) for identity, fields in stored.items()}
    except OSError, ValueError, TypeError, AttributeError:
        # Without records, the source is simply read again.
        return {}


def store_records(layout: Layout, stub: StubFiles, records: dict[str, SyncRecord]) -> None:
    files.write(_path(layout, stub), json.dumps({key: vars(record) for key, record in records.items()}))
