"""Syncs many stubs: skips those that are fresh, and spreads the rest over processes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext

from core.errors import UnderstudyError
from core.process import usable_cores
from core.stubs import files
from core.stubs.cache import Contents, load_records
from core.stubs.commands import Unit
from core.stubs.layout import GENERATED, Layout, StubFiles
from core.stubs.outcome import Outcome
from core.stubs.support import stale_support

# Takes the number of stale stubs; gives a context whose value takes how many are done.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]


def _silent(_total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _done: None)


def sync(
    units: Iterable[Unit],
    layout: Layout,
    *,
    check: bool = False,
    prune: bool = False,
    jobs: int | None = None,
    progress: Progress = _silent,
) -> list[Outcome]:
    """With `check`, nothing is written. With `prune`, the stubs of deleted sources go."""
    groups: dict[StubFiles, dict[str, Unit]] = defaultdict(dict)
    for unit in units:
        groups[layout.files_of(unit.source)][unit.identity + str(unit.source)] = unit
    with ExitStack() as stack:
        if not check:
            stack.enter_context(files.locked(layout.cache))
            files.write(layout.cache / ".gitignore", "*\n")
        contents, outcomes, stale = Contents(), [], []
        for stub, (first, *others) in ((stub, group.values()) for stub, group in groups.items()):
            if clash := next((unit for unit in others if unit.source != first.source), None):
                raise UnderstudyError(
                    f"{first.source} and {clash.source} would share the stub {stub.code}", "Rename one."
                )
            if outcome := _if_fresh([first, *others], stub, layout, contents):
                outcomes.append(outcome)
            else:
                stale.append([first, *others])
        if stale:
            from core.stubs.update import update_all

            with progress(len(stale)) as advance:
                jobs = min(usable_cores() if jobs is None else jobs, len(stale))
                for done, outcome in enumerate(update_all(stale, layout, check, jobs), 1):
                    outcomes.append(outcome)
                    advance(done)
        for path, text in stale_support(layout).items():
            if not check:
                files.write(path, text)
            elif all(outcome.status == "unchanged" for outcome in outcomes):
                outcomes.append(Outcome(path, StubFiles(path), "updated"))
        if prune:
            outcomes += _retire_orphans(layout, set(groups), check)
    return sorted(outcomes, key=lambda outcome: str(outcome.stub.code))


def _if_fresh(units: list[Unit], stub: StubFiles, layout: Layout, contents: Contents) -> Outcome | None:
    records = load_records(layout, stub)
    written = contents.of([str(stub.code), str(stub.header)])
    if all(u.identity in records and records[u.identity].is_fresh(u, written, contents) for u in units):
        return Outcome(units[0].source, stub, "unchanged", {u.identity: records[u.identity] for u in units})
    return None


def _retire_orphans(layout: Layout, live: set[StubFiles], check: bool) -> Iterator[Outcome]:
    for stub in map(StubFiles, sorted([*layout.stubs.rglob("*_stub.c"), *layout.stubs.rglob("*_stub.cpp")])):
        if stub in live:
            continue
        from core.stubs.header import recorded_source
        from core.stubs.update import retire_stub

        label = recorded_source(files.read(stub.header))
        source = layout.root / label
        # A generated or outside source may exist only in another configuration, or on another machine.
        if label and not label.startswith((f"{GENERATED}/", "../")) and not source.exists():
            yield retire_stub(source, stub, check)
