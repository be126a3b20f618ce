"""Runs outside programs so that neither they nor their children outlive a time limit, or us."""

import math
import os
import select
import shlex
import signal
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from core.errors import UnderstudyError

_KEPT_OUTPUT = 1_000_000
_TICK_SECONDS = 0.25
_PAUSE_SECONDS = 2  # a tick this much too long means that we were not running
_live_groups: set[int] = set()
_stopping = threading.Event()


class Stopped(BaseException):
    """Raised in a thread whose program was ended by `stopping_all`."""


@dataclass(frozen=True)
class Finished:
    command: tuple[str, ...]
    returncode: int
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool = False
    overflowed: bool = False

    @property
    def output(self) -> str:
        return f"{self.stdout}\n{self.stderr}".strip()

    @property
    def log(self) -> str:
        return f"$ {shlex.join(self.command)}\n{self.output}\n(exit code {self.returncode})"


def run(
    command: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    timeout: float | None = None,
    max_stdout: int | None = None,
) -> Finished:
    """Run a program to its end. Output past `max_stdout` bytes is dropped unread."""
    words = tuple(map(str, command))
    started = time.monotonic()
    # Files, not pipes: a grandchild that keeps a pipe open would keep us waiting.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
        _process_group() as group,
    ):
        given.write(stdin.encode())
        given.seek(0)
        try:
            child = subprocess.Popen(
                words, cwd=cwd, env=env, stdin=given, stdout=out, stderr=err, process_group=group
            )
        except OSError as error:
            raise UnderstudyError(
                f"cannot run {words[0]}: {error.strerror}", "Check that it is installed and on PATH."
            ) from error
        if _stopping.is_set():
            _end(group)
        timed_out = _wait(child, group, timeout)
        if _stopping.is_set():
            raise Stopped
        overflowed = max_stdout is not None and os.fstat(out.fileno()).st_size > max_stdout
        out.seek(0)
        err.seek(0)
        stdout = "" if overflowed else out.read().decode(errors="replace")
        stderr = err.read().decode(errors="replace")
    return Finished(
        words, child.returncode, stdout, stderr, time.monotonic() - started, timed_out, overflowed
    )


@dataclass(frozen=True)
class Reply:
    line: str  # empty if the program ended
    timed_out: bool
    was_paused: bool  # so the program's own timers may have run out


class Service:
    """A program that stays up, and answers lines on the socket named in UNDERSTUDY_CHANNEL."""

    def __init__(self, command: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> None:
        self._resources = resources = ExitStack()
        self._output = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._channel, theirs = socket.socketpair()
        self._lines = resources.enter_context(resources.enter_context(self._channel).makefile("rb"))
        with theirs, ExitStack() as starting:
            group = starting.enter_context(_process_group())
            self._child = subprocess.Popen(
                command,
                cwd=cwd,
                env={**env, "UNDERSTUDY_CHANNEL": str(theirs.fileno())},
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                process_group=group,
            )
            resources.callback(self._child.wait)
            resources.push(starting.pop_all())

    def ask(self, line: str, timeout: float | None) -> Reply:
        answer, waited = b"", _Waited(False, False)
        with suppress(ConnectionError):
            if not _stopping.is_set():
                self._channel.sendall(f"{line}\n".encode())
                waited = _wait_for(
                    lambda tick: bool(select.select([self._channel], [], [], tick)[0]), timeout
                )
                answer = b"" if waited.timed_out else self._lines.readline()
        if _stopping.is_set():
            raise Stopped
        return Reply(answer.decode(), *waited)

    def output(self) -> str:
        """The end of what it has printed."""
        size = os.fstat(self._output.fileno()).st_size
        return os.pread(self._output.fileno(), _KEPT_OUTPUT, max(0, size - _KEPT_OUTPUT)).decode(
            errors="replace"
        )

    def close(self, grace: float = 0) -> None:
        """With `grace`, the program has that many seconds to end by itself."""
        if grace:
            self._channel.shutdown(socket.SHUT_WR)
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(grace)
        self._resources.close()


@contextmanager
def stopping_all() -> Iterator[None]:
    """End every running program, and any that starts inside the block. Join threads there."""
    _stopping.set()
    try:
        for group in list(_live_groups):
            _end(group)
        yield
    finally:
        _stopping.clear()


def usable_cores() -> int:
    """The default number of jobs. A container or taskset may allow fewer cores than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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


@contextmanager
def _process_group() -> Iterator[int]:
    # The leader ends its group when its input closes, which happens even if we get SIGKILL.
    with subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -KILL 0"], stdin=subprocess.PIPE, process_group=0
    ) as leader:
        _live_groups.add(leader.pid)
        try:
            yield leader.pid
        finally:
            _live_groups.discard(leader.pid)
            _end(leader.pid)


def _wait(child: subprocess.Popen[bytes], group: int, timeout: float | None) -> bool:
    if timeout is None:
        child.wait()
        return False
    # Another thread keeps the time, because `wait(timeout)` polls and wakes up to 50 ms late.
    ended, expired = threading.Event(), threading.Event()

    def keep_time() -> None:
        if _wait_for(ended.wait, timeout).timed_out:
            expired.set()
            _end(group)

    threading.Thread(target=keep_time).start()
    try:
        child.wait()
    finally:
        ended.set()
    return expired.is_set() and child.returncode == -signal.SIGKILL


class _Waited(NamedTuple):
    timed_out: bool
    was_paused: bool


def _wait_for(happens_within: Callable[[float], bool], timeout: float | None) -> _Waited:
    """Counts ticks, not the clock, so that Ctrl-Z or a laptop's sleep uses up one tick at most."""
    left, was_paused = math.inf if timeout is None else timeout, False
    while left > 0:
        tick, started = min(left, _TICK_SECONDS), time.time()
        has_happened = happens_within(tick)
        was_paused |= time.time() - started > tick + _PAUSE_SECONDS
        if has_happened:
            return _Waited(False, was_paused)
        left -= tick
    return _Waited(True, was_paused)


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
