"""The build step of utbot_add_stubs(): sync a test's stubs, and pack them with its real code."""

import os
import re
from collections import Counter
from pathlib import Path

from core.stubs import files
from core.stubs.cache import Contents, Record
from core.stubs.commands import Unit
from core.stubs.layout import Layout
from core.stubs.objects import STRONG, WEAK, Job, Workshop, real_job, stub_job
from core.stubs.outcome import Outcome
from core.stubs.outline import identifiers
from core.stubs.render import owned_names
from core.stubs.sync import sync
from integrations import console
from integrations.stubs import report
from integrations.stubs.cmake_plan import Cast, Plan, cast_of, read_plan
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
        workshop.archive(_objects(plan, cast, outcomes, workshop), folder / "libstubs.a")
    for warning in workshop.warnings:
        console.err.print(warning)
    _write_test_headers(outcomes, [*cast.stubbed, *cast.headers], layout.stubs, folder)

    read = {path for outcome in outcomes for record in outcome.records.values() for path in record.inputs}
    inputs = sorted({os.path.normpath(path) for path in read | workshop.inputs if not path.endswith("/")})
    stamp = folder / "stamp"
    (folder / "stamp.d").write_bytes(
        files.encode(f"{_for_make(str(stamp))}: " + " \\\n  ".join(map(_for_make, inputs)) + "\n")
    )
    stamp.touch()


def _objects(plan: Plan, cast: Cast, outcomes: list[Outcome], workshop: Workshop) -> list[Path]:
    real = []
    for target, units in cast.real.items():
        objects = workshop.compile([real_job(unit, keep_main=target.named_as == "KEEP") for unit in units])
        real += [workshop.merge(objects, units[0])] if target.whole and len(objects) > 1 else objects
    synced = {outcome.source: outcome for outcome in outcomes}
    real_symbols = _names(workshop.symbols(real, STRONG))

    def job(unit: Unit, stub_symbols: set[str]) -> Job:
        """Real code wins over a source's stub, and that over a header's."""
        outcome = synced[unit.source]
        record = outcome.records[unit.identity]
        hidden = {name for name in record.names if name in real_symbols or plan.settings["use_stubs"] != "1"}
        for name in record.names:
            hidden |= stub_symbols.intersection(owned_names(name))
        return stub_job(unit, outcome.stub.code, record.selectors, hidden - {"main"})

    stubs = workshop.compile([job(unit, set()) for unit in cast.stubbed])
    always_linked = [
        stub for stub, unit in zip(stubs, cast.stubbed, strict=True) if unit in cast.always_linked
    ]
    for header in cast.headers:
        stubs += workshop.compile([job(header, _names(workshop.symbols(stubs, STRONG)))])

    # A linker does not search an archive for a symbol that it has a weak default for.
    defaults, overrides = workshop.symbols(real, WEAK), workshop.symbols(always_linked, STRONG)
    overridden = _names(defaults) & _names(overrides)
    if tied := [path for path, names in (defaults | overrides).items() if names & overridden]:
        real = [workshop.merge(tied, cast.stubbed[0]), *real]
    # It takes the first member that defines a symbol, so stubs with weak defaults go last.
    weak = workshop.symbols(stubs, WEAK)
    stubs.sort(key=lambda stub: bool(weak[stub]))
    return [path for path in dict.fromkeys(real + stubs) if path not in tied]


def _names(symbols: dict[Path, set[str]]) -> set[str]:
    return set().union(*symbols.values())


def _write_test_headers(outcomes: list[Outcome], units: list[Unit], stubs: Path, folder: Path) -> None:
    """Lets the test include a stub's header by path or bare name, and see it as the stub does."""
    names = Counter(outcome.stub.header.name for outcome in outcomes)
    shortcuts = {}
    for outcome in outcomes:
        header = outcome.stub.header
        text = _shortcut(header, [unit for unit in units if unit.source == outcome.source])
        shortcuts[folder / "include" / header.relative_to(stubs)] = text
        if names[header.name] == 1:
            shortcuts[folder / "include" / header.name] = text
    for path in {*shortcuts, *folder.glob("include/**/*.h")}:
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
