"""Asks valgrind's memcheck whether a case uses uninitialised memory, which comparing runs can miss."""

import shutil
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path

from core.support.errors import UnderstudyError
from core.support.service import Service
from core.testgen.execute.builds import Program
from core.testgen.execute.replay import ENVIRONMENT, Execution, MemoryView, ReplayScript
from core.testgen.model.cases import Case
from core.testgen.model.subject import FunctionUnderTest

_OPTIONS = (
    *("--tool=memcheck", "--command-line-only=yes", "--quiet", "--vgdb=no", "--error-limit=no"),
    *("--leak-check=no", "--run-libc-freeres=no", "--run-cxx-freeres=no", "--read-inline-info=no"),
)
_CASE_MILLISECONDS, _ANSWER_SECONDS = 10_000, 120
# Valgrind is slow to start, so each process keeps the one that it used last.
_running: dict[Path, Service] = {}


def unset_bits(program: Program, tested: FunctionUnderTest, case: Case) -> Execution:
    """A run whose views hold the unset bits. It ends in "unset" if one decided a branch or an address.

    Its values are not used, as valgrind rounds a long double to a double.
    """
    script, service = ReplayScript(program, tested, case, 0), _service(program)
    if answer := service.ask(" ".join(script.steps), _ANSWER_SECONDS).line:
        return script.read(answer.strip(), 0)
    output = service.output()
    _running.pop(program.path).close()
    raise UnderstudyError(f"valgrind gave no answer: {output[-300:].strip()}")


def flipped(run: Execution, unset: Execution) -> Execution:
    """What the run would have left in memory with every unset bit the other way."""
    views = zip(run.views.items(), unset.views.values(), strict=True)
    return replace(
        run,
        views={block: _flipped(view, bits) for (block, view), bits in views},
        result=run.result and unset.result and _flipped(run.result, unset.result),
    )


def _flipped(view: MemoryView, unset: MemoryView) -> MemoryView:
    # A string with no terminator has another length in each run.
    after = bytes(a ^ b for a, b in zip(view.after, chain(unset.after, repeat(0xFF)), strict=False))
    targets = {slot: _flipped(target, unset.targets[slot]) for slot, target in view.targets.items()}
    return replace(view, after=after, targets=targets)


def _service(program: Program) -> Service:
    if program.path not in _running:
        while _running:
            _running.popitem()[1].close()
        valgrind = shutil.which("valgrind") or "valgrind"
        command = valgrind, *_OPTIONS, str(program.path), "0", str(_CASE_MILLISECONDS)
        _running[program.path] = Service(command, program.path.parent, ENVIRONMENT)
    return _running[program.path]
