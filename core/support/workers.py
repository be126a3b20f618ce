"""Pools of workers, and how many to start."""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from core.support.process_groups import stopping_all


def usable_cores() -> int:
    """The default number of jobs. A container or taskset may allow fewer cores than the machine has."""
    return os.process_cpu_count() or 1


@contextmanager
def threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool whose programs are ended, not waited for, if the block fails or is interrupted."""
    with ThreadPoolExecutor(count) as pool:
        try:
            yield pool
        except BaseException:
            # Only the main thread ends programs: the first failure must reach it before any Stopped does.
            if threading.current_thread() is threading.main_thread():
                with stopping_all():
                    pool.shutdown(cancel_futures=True)
            raise
