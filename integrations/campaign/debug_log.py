"""`debug.log`: every command with its time, and each reason for taking a slow path.

Commands are logged at the level DEBUG. Reasons are logged at INFO, and `--verbose` prints those too.
"""

import logging
import threading
from collections.abc import Callable
from typing import TextIO

from core.campaign.storage.outdir import Outdir
from integrations.cli import console

_LOGGERS = [logging.getLogger(package) for package in ("core", "integrations")]


class DebugLog(logging.Handler):
    """Holds records back until it is told which secrets to blank."""

    def __init__(self) -> None:
        super().__init__()
        self.lock = self._lock = threading.RLock()  # logging holds it around `emit`
        self._held: list[logging.LogRecord] = []
        self._file: TextIO | None = None
        self._redact: Callable[[str], str] = str
        self._verbose = False
        for logger in _LOGGERS:
            logger.setLevel(logging.DEBUG)
            logger.addHandler(self)
            logger.propagate = False  # a library may have set up the root logger to print

    def write_to(self, outdir: Outdir, redact: Callable[[str], str], *, verbose: bool) -> None:
        """Only the first call counts."""
        with self._lock:
            if self._file:
                return
            self._redact, self._verbose = redact, verbose
            # A new file, so that another run in the same folder does not write into this one's log.
            self._file = outdir.write("debug.log", "").open(
                "a", encoding="utf-8", errors="replace", buffering=1
            )
            for record in self._held:
                self.emit(record)

    def take(self, redact: Callable[[str], str]) -> list[tuple[int, str]]:
        """The level and text of each record held, for a cluster's worker to send to its client."""
        held, self._held = self._held, []
        return [(record.levelno, redact(record.getMessage())) for record in held]

    def emit(self, record: logging.LogRecord) -> None:
        if not self._file:
            self._held.append(record)
            return
        message = self._redact(record.getMessage())
        self._file.write(f"[{record.relativeCreated / 1000:8.3f}] {message}\n")
        if self._verbose and record.levelno >= logging.INFO:
            console.note(message)

    def close(self) -> None:
        for logger in _LOGGERS:
            logger.removeHandler(self)
        if self._file:
            self._file.close()
        super().close()
