"""What a sync did to one stub."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from core.stubs.cache import Record
from core.stubs.layout import StubFiles

Status = Literal["created", "updated", "removed", "unchanged", "failed"]


@dataclass
class Outcome:
    source: Path
    stub: StubFiles
    status: Status
    # By the identity of each unit.
    records: dict[str, Record] = field(default_factory=dict)
    saved: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str = ""
    hint: str = ""
    # The parser did, so no other process should read this source either.
    crashed: bool = False
