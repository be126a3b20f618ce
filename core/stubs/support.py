"""The headers that every stub in a folder shares."""

import re
from pathlib import Path

from core.stubs import files, ownership
from core.stubs.layout import Layout, StubFiles
from core.stubs.outcome import Outcome

RUNTIME = Path(__file__).parent / "runtime"
_MARK = re.compile(r"Each[\s*/]+sync[\s*/]+rewrites[\s*/]+this[\s*/]+file")


def sync_support(layout: Layout, check: bool) -> list[Outcome]:
    """Gives an outcome for each file that was out of date."""
    outcomes = []
    for template in sorted(RUNTIME.iterdir()):
        path = layout.stubs / template.name
        old, new = files.read(path), ownership.sealed(files.read(template))
        if old and not _MARK.search(old):
            raise ownership.foreign_file(path)
        if ownership.canonical(old) != ownership.canonical(new):
            outcome = Outcome(path, StubFiles(path), "updated")
            if not check:
                if ownership.is_edited(old, new):
                    outcome.copies[path] = files.save_copy(path)
                files.write(path, new)
            outcomes.append(outcome)
    return outcomes
