"""Process groups and time limits, so that no program or child of one outlives its limit, or us."""

import math
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

_TICK_SECONDS = 0.25
_PAUSE_SECONDS = 2  # a tick this much too long means that we were not running
_live_groups: set[int] = set()
stopping = threading.Event()


class Stopped(BaseException):
    """Raised in a thread whose program was ended by `stopping_all`."""


@contextmanager
def process_group() -> Iterator[int]:
    # The leader ends its group when its input closes, which happens even if we get SIGKILL.
    with subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -KILL 0"], stdin=subprocess.PIPE, process_group=0
    ) as leader:
        _live_groups.add(leader.pid)
        try:
            yield leader.pid
        finally:
            _live_groups.discard(leader.pid)
            end_group(leader.pid)


@contextmanager
def stopping_all() -> Iterator[None]:
    """End every running program, and any that starts inside the block. Join threads there."""
    stopping.set()
    try:
        for group in list(_live_groups):
            end_group(group)
        yield
    finally:
        stopping.clear()


def end_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


class Waited(NamedTuple):
    timed_out: bool
    was_paused: bool


def wait_for(happens_within: Callable[[float], bool], timeout: float | None) -> Waited:
    """Counts ticks, not the clock, so that Ctrl-Z or a laptop's sleep uses up one tick at most."""
    left, was_paused = math.inf if timeout is None else timeout, False
    while left > 0:
        tick, started = min(left, _TICK_SECONDS), time.time()
        has_happened = happens_within(tick)
        was_paused |= time.time() - started > tick + _PAUSE_SECONDS
        if has_happened:
            return Waited(False, was_paused)
        left -= tick
    return Waited(True, was_paused)
