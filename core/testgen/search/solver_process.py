"""Runs angr in a forked process, so that reaching a time or memory limit loses no case found before."""

import gc
import logging
import multiprocessing
import os
import resource
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path

from core.support.errors import UnderstudyError
from core.support.forking import start_worker
from core.testgen.execute.builds import Program
from core.testgen.model.cases import Case
from core.testgen.model.subject import FunctionUnderTest


@dataclass(frozen=True)
class SolverLimits:
    """What the solver may spend on each function."""

    cpu_seconds: float = 10
    megabytes: int = 2048


def require_angr() -> None:
    if not find_spec("angr"):
        raise UnderstudyError(
            "generating tests needs angr, which is not installed",
            "Install the testgen extra, in a checkout of Understudy: pip install '.[testgen]'",
        )


def load_angr() -> None:
    """Imports angr once, before the workers fork, as that takes seconds."""
    logging.disable(logging.CRITICAL)
    import_module("core.testgen.search.symbolic")
    gc.freeze()


class Exploration:
    """One run of the solver, in a child process. Iterating gives each case as it is found."""

    def __init__(self, program: Program, tested: FunctionUnderTest, limits: SolverLimits) -> None:
        self.arguments = program, tested, limits
        # Why it ended early, if it did.
        self.interruption = ""

    def __enter__(self) -> Exploration:
        context = multiprocessing.get_context("fork")
        self.reader, writer = context.Pipe(duplex=False)
        self.child = context.Process(target=_explore, args=(*self.arguments, writer))
        self.child.start()
        writer.close()
        return self

    def __iter__(self) -> Iterator[Case]:
        try:
            while isinstance(found := self.reader.recv(), dict):
                yield found
            self.interruption = found
        except EOFError, OSError:
            self.child.join()
            self.interruption = "time limit" if self.child.exitcode == -signal.SIGPROF else "memory limit"

    def __exit__(self, *_: object) -> None:
        self.child.kill()
        self.child.join()
        self.reader.close()


def _explore(program: Program, tested: FunctionUnderTest, limits: SolverLimits, results: Connection) -> None:
    from core.testgen.search.symbolic import explore

    start_worker()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + (limits.megabytes << 20),) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.setitimer(signal.ITIMER_PROF, limits.cpu_seconds)
    try:
        for case in explore(program, tested):
            results.send(case)
        results.send("")
    except MemoryError:
        results.send("memory limit")
    except Exception as error:  # angr raises all kinds on code that it does not model
        results.send(f"angr failed: {type(error).__name__}: {error}"[:200])
