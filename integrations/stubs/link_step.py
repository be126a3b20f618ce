"""The build step of utbot_add_stubs(): sync a test's stubs, and pack them with its real code."""

import os
from pathlib import Path

from core.c import files
from core.c.objects import Workshop
from core.stubs.link.pack import pack
from core.stubs.runtime import SHARED_HEADERS
from core.stubs.sync.folder import sync
from core.support.files import locked
from integrations.cli import console
from integrations.cmake.graph import cast_of, read_plan
from integrations.cmake.includes import write_test_headers
from integrations.stubs import report
from integrations.stubs.project import WORK_FOLDER


def build_archive(plan_file: Path) -> None:
    plan, folder = read_plan(plan_file), plan_file.parent
    cast, layout = cast_of(plan), plan.layout
    workshop = Workshop(
        plan.path("build") / WORK_FOLDER / ".objects", plan.settings["ar"], plan.settings["nm"]
    )
    report.passed_over(unit for unit in cast.passed_over if not unit.is_assembly)
    # The lock also keeps another test's sync from changing a stub before it is compiled.
    with locked(workshop.folder):
        outcomes = sync([*cast.stubbed, *cast.headers], layout)
        report.changes(outcomes)
        report.stop_on_failure(outcomes)
        stubs = [outcome for outcome in outcomes if outcome.units]
        pack(cast, stubs, workshop, folder, use_stubs=plan.use_stubs)
    for warning in workshop.warnings:
        console.err.print(warning)
    write_test_headers(stubs, cast.test, layout.stubs, folder, plan.system_names)

    read = {path for outcome in stubs for record in outcome.records.values() for path in record.inputs}
    read |= {str(layout.stubs / path.name) for path in SHARED_HEADERS}
    write_stamp(folder, read | workshop.inputs)


def write_stamp(folder: Path, read: set[str]) -> None:
    """Marks a build step as done, until one of the files that it read changes."""
    inputs = sorted({os.path.normpath(path) for path in read if not path.endswith("/")})
    stamp = folder / "stamp"
    (folder / "stamp.d").write_bytes(
        files.encode(f"{_for_make(str(stamp))}: " + " \\\n  ".join(map(_for_make, inputs)) + "\n")
    )
    stamp.touch()


def _for_make(path: str) -> str:
    return path.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#")
