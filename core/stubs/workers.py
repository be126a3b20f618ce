"""Runs stub updates in processes, as parsing holds the interpreter's lock for much of its time."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from core.errors import UnderstudyError
from core.stubs.cache import Contents
from core.stubs.commands import Unit
from core.stubs.layout import Layout
from core.stubs.outcome import Outcome
from core.stubs.update import update_stub

# A worker's own, for the one sync that it lives through.
_worker_contents = Contents()


def update_all(
    groups: list[list[Unit]], layout: Layout, contents: Contents, check: bool, jobs: int
) -> Iterator[Outcome]:
    if jobs == 1:
        yield from (update_stub(units, layout, contents, check) for units in groups)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), start_worker)
    try:
        for future in as_completed([pool.submit(_update, units, layout, check) for units in groups]):
            yield future.result()
    except BrokenProcessPool as error:
        raise UnderstudyError("the C parser crashed", "Sync with -j 1 to find the file.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _update(units: list[Unit], layout: Layout, check: bool) -> Outcome:
    return update_stub(units, layout, _worker_contents, check)


def start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
