"""A program that stays up between requests, which saves starting it for each."""

import logging
import os
import select
import shlex
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from core.support.process_groups import Stopped, Waited, process_group, stopping, wait_for

_KEPT_OUTPUT = 1_000_000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reply:
    line: str  # empty if the program ended
    timed_out: bool
    was_paused: bool  # so the program's own timers may have run out


class Service:
    """A program that stays up, and answers lines on the socket named in UNDERSTUDY_CHANNEL."""

    def __init__(self, command: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> None:
        _log.debug("starting in %s: %s", cwd, shlex.join(map(str, command)))
        self._resources = resources = ExitStack()
        self._output = resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._channel, theirs = socket.socketpair()
        self._lines = resources.enter_context(resources.enter_context(self._channel).makefile("rb"))
        with theirs, ExitStack() as starting:
            group = starting.enter_context(process_group())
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
        answer, waited = b"", Waited(False, False)
        with suppress(ConnectionError):
            if not stopping.is_set():
                self._channel.sendall(f"{line}\n".encode())
                waited = wait_for(lambda tick: bool(select.select([self._channel], [], [], tick)[0]), timeout)
                answer = b"" if waited.timed_out else self._lines.readline()
        if stopping.is_set():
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
