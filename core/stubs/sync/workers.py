"""Updates stale stubs in worker processes, so that a source that crashes the parser fails alone."""

from collections.abc import Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress

from core.c import frontend
from core.c.commands import Unit
from core.c.input_hashes import InputHashes, hash_own_code
from core.stubs.layout import Layout
from core.stubs.sync.outcome import Outcome
from core.stubs.sync.update import update_stub
from core.support.errors import UnderstudyError
from core.support.forking import forked

# Empty in the parent. Each worker fills its own copy, and lives for only one sync.
_worker_hashes = InputHashes()


def update_all(groups: list[list[Unit]], layout: Layout, check: bool, jobs: int) -> Iterator[Outcome]:
    """Each group holds the units of one source. With `jobs=0`, which tests use, nothing is forked."""
    if not jobs:
        yield from (_attempt(units, layout, check, InputHashes()) for units in groups)
        return
    # Done before the fork, so that the workers inherit the answers.
    hash_own_code()
    with suppress(UnderstudyError, OSError):
        frontend.warm_up(groups[0][0])
    waiting, futures = dict(enumerate(groups)), {}
    with forked(jobs) as pool:
        with suppress(BrokenProcessPool):
            for number, units in waiting.items():
                futures[pool.submit(_attempt, units, layout, check)] = number
        for future in as_completed(futures):
            if not isinstance(future.exception(), BrokenProcessPool):
                del waiting[futures[future]]
                yield future.result()
    # A crash ends the whole pool, so the rest go one at a time to show whose it was.
    for units in waiting.values():
        try:
            with forked(1) as pool:
                yield pool.submit(_attempt, units, layout, check).result()
        except BrokenProcessPool:
            stub, error = layout.stub_of(units[0]), frontend.crash(units[0])
            yield Outcome(units[0].source, stub, "failed", error=str(error), hint=error.hint, crashed=True)


def _attempt(units: list[Unit], layout: Layout, check: bool, hashes: InputHashes = _worker_hashes) -> Outcome:
    stub = layout.stub_of(units[0])
    try:
        return update_stub(units, stub, layout, hashes, check)
    except (UnderstudyError, OSError) as error:
        return Outcome(units[0].source, stub, "failed", error=str(error), hint=getattr(error, "hint", ""))
