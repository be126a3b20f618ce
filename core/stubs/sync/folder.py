"""Syncs many stubs: skips those that are fresh, and spreads the rest over processes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.c.input_hashes import InputHashes
from core.stubs.layout import GENERATED, Layout, StubFiles
from core.stubs.sync.cache import load_records
from core.stubs.sync.outcome import Outcome
from core.stubs.sync.shared_headers import sync_shared_headers
from core.support.errors import UnderstudyError
from core.support.files import locked
from core.support.workers import usable_cores

# Called with the number of stale stubs. The context's value is then called with how many are done.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


def _silent(_total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _done: None)


def sync(
    units: Iterable[Unit],
    layout: Layout,
    *,
    check: bool = False,
    prune: bool = False,
    excluded: Callable[[Path], bool] = lambda _source: False,
    jobs: int | None = None,
    progress: Progress = _silent,
) -> list[Outcome]:
    """With `check`, nothing is written. With `prune`, the stubs of deleted sources go."""
    with ExitStack() as stack:
        if not check:
            stack.enter_context(locked(layout.cache))
            if not (ignore := layout.cache / ".gitignore").exists():
                files.write(ignore, "*\n")
        support = sync_shared_headers(layout, check)

        def sync_all(listed: Iterable[Unit]) -> list[Outcome]:
            return _sync_stubs((u for u in listed if not excluded(u.source)), layout, check, jobs, progress)

        outcomes = sync_all(units)
        for part in sync_all(_parts_of(outcomes)):
            if part.status == "failed":
                # Nobody asked for it by name, and a test may never need it.
                outcomes[0].warnings.append(f"{part.source} has no stub: {part.error}")
            else:
                outcomes.append(part)
        # The shared headers are worth a mention only if they held an edit, or are all that is stale.
        alone = check and all(outcome.status == "unchanged" for outcome in outcomes)
        outcomes += [outcome for outcome in support if alone or outcome.copies]
        if prune:
            outcomes += _retire_orphans(layout, {outcome.stub for outcome in outcomes}, excluded, check)
    return sorted(outcomes, key=lambda outcome: str(outcome.stub.code))


def _sync_stubs(
    units: Iterable[Unit], layout: Layout, check: bool, jobs: int | None, progress: Progress
) -> list[Outcome]:
    groups: dict[StubFiles, dict[str, Unit]] = defaultdict(dict)
    for unit in units:
        groups[layout.stub_of(unit)].setdefault(unit.identity + str(unit.source), unit)
    hashes, outcomes, stale = InputHashes(), [], []
    for stub, (first, *others) in ((stub, group.values()) for stub, group in groups.items()):
        if clash := next((unit for unit in others if unit.source != first.source), None):
            raise UnderstudyError(
                f"{first.source} and {clash.source} would share the stub {stub.code}", "Rename one."
            )
        if outcome := _if_fresh([first, *others], stub, layout, hashes):
            outcomes.append(outcome)
        else:
            stale.append([first, *others])
    if stale:
        from core.stubs.sync.workers import update_all

        with progress(len(stale)) as advance:
            jobs = min(usable_cores() if jobs is None else jobs, len(stale))
            for done, outcome in enumerate(update_all(stale, layout, check, jobs), 1):
                outcomes.append(outcome)
                advance(done)
    return outcomes


def _parts_of(outcomes: list[Outcome]) -> Iterator[Unit]:
    """The headers that umbrella headers include. Each is read through the first umbrella that has it."""
    headers = [
        (unit, each.records[unit.identity]) for each in outcomes for unit in each.units if unit.is_header
    ]
    named = {(unit.identity, unit.source) for unit, _ in headers}
    for unit, record in sorted(headers, key=lambda pair: len(pair[0].read_after)):
        for part in map(Path, record.parts):
            if (unit.identity, part) not in named:
                before = tuple(map(Path, record.headers))
                yield replace(unit, source=part, read_after=before, is_included=True, is_part=True)


def _if_fresh(units: list[Unit], stub: StubFiles, layout: Layout, hashes: InputHashes) -> Outcome | None:
    records = load_records(layout, stub)
    written = hashes.of([str(stub.code), str(stub.header)])
    if all(u.identity in records and records[u.identity].is_fresh(u, written, hashes) for u in units):
        own = {unit.identity: records[unit.identity] for unit in units}
        return Outcome(units[0].source, stub, "unchanged", units, own)
    return None


def _retire_orphans(
    layout: Layout, live: set[StubFiles], excluded: Callable[[Path], bool], check: bool
) -> Iterator[Outcome]:
    for stub in map(StubFiles, sorted([*layout.stubs.rglob("*_stub.c"), *layout.stubs.rglob("*_stub.cpp")])):
        if stub in live:
            continue
        from core.stubs.render.header_records import recorded_source
        from core.stubs.sync.update import retire_stub

        label = recorded_source(files.read(stub.header))
        source = layout.root / label
        # A generated or outside source may exist only in another configuration, or on another machine.
        is_local = label and not label.startswith((f"{GENERATED}/", "../", "<"))
        if is_local and not source.exists() and not excluded(source):
            yield retire_stub(source, stub, check)
