"""What a sync tells the person who ran it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.stubs.render import edit_checksums
from core.stubs.sync.outcome import Outcome
from core.support.errors import UnderstudyError
from integrations.cli import console

_LONGEST_LIST = 20


def shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def progress(total: int) -> AbstractContextManager[Callable[[int], None]]:
    return console.progress("Parsing", total) if total > _LONGEST_LIST else nullcontext(lambda _done: None)


def changes(outcomes: list[Outcome], *, check: bool = False) -> None:
    many_new = sum(outcome.status == "created" for outcome in outcomes) > _LONGEST_LIST
    for outcome in outcomes:
        stub = shown(outcome.stub.code)
        if outcome.status == "failed":
            console.error(outcome.error, outcome.hint)
        elif outcome.status == "unchanged":
            continue
        elif check:
            console.out.print(f"stale    {stub}")
        else:
            if outcome.status != "created" or not many_new:
                console.out.print(f"{outcome.status:8} {stub}")
            for name in outcome.saved:
                console.warn(
                    f"{stub}: your edit of {name} no longer matches the source; "
                    f"it is saved in {shown(outcome.stub.saved)}"
                )
            for header, copy in outcome.copies.items():
                console.warn(_copied(header, copy))
            for name in outcome.restored:
                console.out.print(f"restored your edit of {name} in {stub}")
    for warning in sorted({warning for outcome in outcomes for warning in outcome.warnings}):
        console.warn(warning)
    records = (record for outcome in outcomes for record in outcome.records.values())
    for line in dict.fromkeys(line for record in records for line in record.unstubbed):
        console.warn(line)


def _copied(header: Path, copy: Path) -> str:
    if edit_checksums.CHECKSUM_MARK in files.read(copy):
        return f"{shown(header)} is generated, so your edit of it is saved in {shown(copy)}"
    return (
        f"{shown(header)} had no checksum to show whether you edited it, so it is saved in {shown(copy)}. "
        "If you did not, delete that copy"
    )


def passed_over(units: Iterable[Unit]) -> None:
    for source in dict.fromkeys(unit.source for unit in units):
        console.warn(f"{shown(source)} has no stub: its suffix is not that of a C or C++ source")


def selectors(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        for record in outcome.records.values():
            if record.selectors:
                flags = " ".join(f"-D{selector}" for selector in record.selectors)
                console.warn(
                    f"{shown(outcome.stub.code)}: macros give other signatures in another configuration. "
                    f"Without utbot_add_stubs(), compile this one's stub and tests with {flags}"
                )


def summary(outcomes: list[Outcome], folder: Path, *, check: bool) -> None:
    counts = Counter(
        "stale" if check and outcome.status not in ("unchanged", "failed") else outcome.status
        for outcome in outcomes
    )
    listed = ", ".join(f"{number} {status}" for status, number in sorted(counts.items()))
    console.out.print(f"Stubs in {shown(folder)}: {listed or 'none'}")
    if counts["stale"]:
        console.note("Run the same command without --check, and commit the result.")


def stop_on_failure(outcomes: list[Outcome]) -> None:
    if failed := sum(outcome.status == "failed" for outcome in outcomes):
        raise UnderstudyError(
            f"{failed} of {len(outcomes)} stubs could not be synced, and were left as they are"
        )
