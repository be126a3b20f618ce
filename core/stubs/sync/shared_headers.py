"""Copies the runtime's headers, which every stub includes, to the top of the stubs folder."""

import re

from core.c import files
from core.stubs.layout import Layout, StubFiles
from core.stubs.render import edit_checksums
from core.stubs.runtime import SHARED_HEADERS
from core.stubs.sync.foreign_files import foreign_file
from core.stubs.sync.outcome import Outcome

_MARK = re.compile(r"Each[\s*/]+sync[\s*/]+rewrites[\s*/]+this[\s*/]+file")


def sync_shared_headers(layout: Layout, check: bool) -> list[Outcome]:
    """Gives an outcome for each file that was out of date."""
    outcomes = []
    for template in SHARED_HEADERS:
        path = layout.stubs / template.name
        old, new = files.read(path), edit_checksums.with_checksum(files.read(template))
        if old and not _MARK.search(old):
            raise foreign_file(path)
        if edit_checksums.canonical(old) != edit_checksums.canonical(new):
            outcome = Outcome(path, StubFiles(path), "updated")
            if not check:
                if edit_checksums.is_edited(old, new):
                    outcome.copies[path] = files.save_copy(path)
                files.write(path, new)
            outcomes.append(outcome)
    return outcomes
