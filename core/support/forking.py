"""Forked workers, for work that holds the interpreter's lock. None of them outlives its parent."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager


@contextmanager
def forked(count: int, *, may_kill: bool = False) -> Iterator[ProcessPoolExecutor]:
    """With `may_kill`, Ctrl-C kills the workers instead of waiting for their current tasks."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), start_worker)
    try:
        yield pool
    except KeyboardInterrupt:
        for worker in multiprocessing.active_children() if may_kill else ():
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def start_worker() -> None:
    """Leaves Ctrl-C to the parent, and makes this process end when the parent does."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()
