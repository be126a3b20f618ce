"""Runs an outside program to its end, or to a time limit."""

import logging
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from core.support.errors import UnderstudyError
from core.support.process_groups import Stopped, end_group, process_group, stopping, wait_for

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finished:
    """A program that has ended, and what it printed."""

    command: tuple[str, ...]
    returncode: int
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool = False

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
    stdout_to: IO[bytes] | None = None,
) -> Finished:
    """Run a program to its end. What goes to the file `stdout_to` is left for the caller to read."""
    words = tuple(map(str, command))
    started = time.monotonic()
    # Files, not pipes: a grandchild that keeps a pipe open would keep us waiting.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
        process_group() as group,
    ):
        given.write(stdin.encode())
        given.seek(0)
        try:
            child = subprocess.Popen(
                words, cwd=cwd, env=env, stdin=given, stdout=stdout_to or out, stderr=err, process_group=group
            )
        except OSError as error:
            raise UnderstudyError(
                f"cannot run {words[0]}: {error.strerror}", "Check that it is installed and on PATH."
            ) from error
        if stopping.is_set():
            end_group(group)
        timed_out = _wait(child, group, timeout)
        if stopping.is_set():
            raise Stopped
        out.seek(0)
        err.seek(0)
        stdout = out.read().decode(errors="replace")
        stderr = err.read().decode(errors="replace")
    seconds = time.monotonic() - started
    ending = "timed out" if timed_out else f"exit code {child.returncode}"
    _log.debug("%.3f s, %s, in %s: %s", seconds, ending, cwd or ".", shlex.join(words))
    return Finished(words, child.returncode, stdout, stderr, seconds, timed_out)


def _wait(child: subprocess.Popen[bytes], group: int, timeout: float | None) -> bool:
    if timeout is None:
        child.wait()
        return False
    # Another thread keeps the time, because `wait(timeout)` polls and wakes up to 50 ms late.
    ended, expired = threading.Event(), threading.Event()

    def keep_time() -> None:
        if wait_for(ended.wait, timeout).timed_out:
            expired.set()
            end_group(group)

    threading.Thread(target=keep_time).start()
    try:
        child.wait()
    finally:
        ended.set()
    return expired.is_set() and child.returncode == -signal.SIGKILL
