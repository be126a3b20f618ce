"""The result of a sync."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from core.c.commands import Unit
from core.c.libc import in_c_library
from core.stubs.layout import StubFiles
from core.stubs.sync.cache import SyncRecord

Status = Literal["created", "updated", "removed", "unchanged", "failed"]


@dataclass
class Outcome:
    """What a sync did to one stub, or with `check`, what it would do."""

    source: Path
    stub: StubFiles
    status: Status
    units: list[Unit] = field(default_factory=list)
    # By the identity of each unit.
    records: dict[str, SyncRecord] = field(default_factory=dict)
    # The names of the edits that went into the .saved file, and of those that came back.
    saved: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    # Each edited header that was rewritten, and the copy that keeps the edit.
    copies: dict[Path, Path] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    hint: str = ""
    # The parser crashed on the source, so no other process should read it either.
    crashed: bool = False

    @property
    def is_part(self) -> bool:
        """Whether the stub is there only because an umbrella header includes its header."""
        return any(unit.is_part for unit in self.units)


def replace_c_library(outcomes: Iterable[Outcome]) -> bool:
    """Whether any of the stubs stands in for a function of the C library."""
    records = (record for each in outcomes if not each.is_part for record in each.records.values())
    return any(in_c_library(name) for record in records for name in record.names)
