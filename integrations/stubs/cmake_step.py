"""The build step of utbot_add_stubs(): sync a test's stubs, and pack them with its real code."""

import os
import re
from collections import Counter
from pathlib import Path

from core.grouping import grouped
from core.stubs import files
from core.stubs.cache import Contents, Record
from core.stubs.commands import Unit
from core.stubs.layout import Layout
from core.stubs.objects import Workshop
from core.stubs.outcome import Outcome
from core.stubs.outline import identifiers
from core.stubs.support import RUNTIME
from core.stubs.sync import sync
from integrations import console
from integrations.stubs import report
from integrations.stubs.cmake_pack import pack
from integrations.stubs.cmake_plan import cast_of, read_plan
from integrations.stubs.project import WORK_FOLDER


def build_archive(plan_file: Path) -> None:
    plan, folder = read_plan(plan_file), plan_file.parent
    cast = cast_of(plan)
    layout = Layout(plan.path("root"), plan.path("stubs"), plan.path("build"))
    outcomes = sync([*cast.stubbed, *cast.headers], layout)
    report.changes(outcomes)
    report.stop_on_failure(outcomes)

    workshop = Workshop(
        plan.path("build") / WORK_FOLDER / ".objects", plan.settings["ar"], plan.settings["nm"]
    )
    with files.locked(workshop.folder):
        pack(cast, outcomes, workshop, folder, use_stubs=plan.use_stubs)
    for warning in workshop.warnings:
        console.err.print(warning)
    _write_test_headers(outcomes, [*cast.stubbed, *cast.headers], layout.stubs, folder)

    read = {path for outcome in outcomes for record in outcome.records.values() for path in record.inputs}
    read |= {str(layout.stubs / path.name) for path in RUNTIME.iterdir()}
    write_stamp(folder, read | workshop.inputs)


def write_stamp(folder: Path, read: set[str]) -> None:
    """Marks a build step as done, until one of the files that it read changes."""
    inputs = sorted({os.path.normpath(path) for path in read if not path.endswith("/")})
    stamp = folder / "stamp"
    (folder / "stamp.d").write_bytes(
        files.encode(f"{_for_make(str(stamp))}: " + " \\\n  ".join(map(_for_make, inputs)) + "\n")
    )
    stamp.touch()


def _write_test_headers(outcomes: list[Outcome], units: list[Unit], stubs: Path, folder: Path) -> None:
    """Lets the test include a stub's header by path or bare name, and see it as the stub does."""
    by_source = grouped(units, lambda unit: unit.source)
    names = Counter(outcome.stub.header.name for outcome in outcomes)
    shortcuts = {
        folder / "include" / path.name: f'#include "{stubs / path.name}"\n' for path in RUNTIME.iterdir()
    }
    for outcome in outcomes:
        header = outcome.stub.header
        text = _shortcut(header, by_source.get(outcome.source, []))
        shortcuts[folder / "include" / header.relative_to(stubs)] = text
        if names[header.name] == 1:
            shortcuts[folder / "include" / header.name] = text
    for path in {*shortcuts, *folder.glob("include/**/*.h"), *folder.glob("include/**/*.hpp")}:
        files.write(path, shortcuts.get(path, ""))
    selectors = sorted({name for outcome in outcomes for name in _selectors(list(outcome.records.values()))})
    # The digest makes the same run of the build recompile the test when a stub's header changed.
    state = files.digest(Contents().of(str(outcome.stub.header) for outcome in outcomes), *shortcuts.values())
    files.write(folder / "selection.h", "".join([f"/* {state} */\n", *(f"#define {s}\n" for s in selectors)]))


def _shortcut(header: Path, units: list[Unit]) -> str:
    """The header, under those of the library's private definitions that it tests."""
    tested = identifiers(" ".join(re.findall(r"(?m)^#\s*(?:if|elif).*", files.read(header))))
    values = {name: value for unit in units for name, value in unit.flags.macros.items() if name in tested}
    lines = []
    for name, value in values.items():
        lines += [f'#pragma push_macro("{name}")', f"#undef {name}", f"#define {name} {value}"]
    lines += [f'#include "{header}"', *(f'#pragma pop_macro("{name}")' for name in values)]
    return "\n".join([*lines, ""])


def _selectors(records: list[Record]) -> set[str]:
    """A variant is visible if any of the linked targets has it."""
    return {
        name
        for record in records
        for name in record.selectors
        if name.startswith("UTBOT_WITH_") or all(name in other.selectors for other in records)
    }


def _for_make(path: str) -> str:
    return path.replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#")
