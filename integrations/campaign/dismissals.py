"""`understudy-dismissed.toml`: the findings and mutants that a person has set aside, each with a reason."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tomli_w
from pydantic import BaseModel, ConfigDict, StringConstraints

from core.campaign.verdict import UNDETECTED, Results
from core.report import wording
from core.report.dismissals import Dismissal
from core.report.findings import findings_in
from core.support.errors import UnderstudyError, unknown_name
from core.support.files import write_atomically
from integrations.campaign.settings import read_toml
from integrations.cli.validation import validated

FILE = "understudy-dismissed.toml"
_HEADING = "[[dismissed]]"


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: str
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    file: str = ""
    functions: list[str] = []
    about: str = ""  # only for readers


def read_dismissals(root: Path) -> list[Dismissal]:
    document = read_toml(root / FILE)
    tables = document.pop("dismissed", [])
    if document or not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise UnderstudyError(
            f"{root / FILE} has something other than entries",
            f"Start each with {_HEADING}, then its id and reason.",
        )
    entries = (
        validated(_Entry, table, "key", f"{root / FILE}, entry {n}") for n, table in enumerate(tables, 1)
    )
    return [Dismissal(entry.id, entry.reason, entry.file, entry.functions) for entry in entries]


def add_dismissals(root: Path, results: Results, ids: Sequence[str], reason: str) -> None:
    """At the end of the file, so that its comments and layout stay."""
    if not reason.strip():
        raise UnderstudyError("the reason is empty", "Say why no test is needed.")
    entries = _entries_for(results, reason)
    for name in (name for name in ids if name not in entries):
        if any(entry.id == name for entry in read_dismissals(root)):
            raise UnderstudyError(f"{name} is dismissed already", f"Edit its entry in {root / FILE}.")
        raise unknown_name("finding or survivor", name, entries)
    old = (root / FILE).read_bytes() if (root / FILE).exists() else b""
    tables = (tomli_w.dumps(entries[name].model_dump(exclude_defaults=True)) for name in dict.fromkeys(ids))
    added = "".join(f"\n{_HEADING}\n{table}" for table in tables)
    added = added.replace("\n", "\r\n") if b"\r\n" in old else added
    write_atomically(root / FILE, old + (added if old else added.lstrip()).encode())


def _entries_for(results: Results, reason: str) -> dict[str, _Entry]:
    entries = {
        m.id: _Entry(id=m.id, reason=reason, file=m.source.path, about=wording.change(m))
        for m in results.having(*UNDETECTED)
    }
    for finding in findings_in(results):
        entries[finding.id] = _Entry(
            id=finding.id,
            reason=reason,
            file=finding.gap.path,
            functions=[] if finding.gap.function else finding.functions,
            about=wording.what_is_untested(finding),
        )
    return entries
