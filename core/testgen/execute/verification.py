"""Decides what a case proves, by running it in builds that differ wherever C leaves things open."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from core.testgen.emit.naming import Names
from core.testgen.execute import coverage, memcheck
from core.testgen.execute.builds import OPTIMISED, REFILLED, SANITIZED, TRACED, Build, Program
from core.testgen.execute.checks import Check, checks_of
from core.testgen.execute.linking import link_name
from core.testgen.execute.replay import Run, replay
from core.testgen.model.cases import Case
from core.testgen.model.shapes import Scalar
from core.testgen.model.subject import Subject, Target

UNSTABLE = "its result depends on an address, on uninitialised memory or on the compiler"
REFUSED = "it makes a system call in assembly, or calls an outside function that never returns"
UNSET = "it uses uninitialised memory"
UNCHECKED = "valgrind cannot run it, so a use of uninitialised memory would go unnoticed"
HEAVY = "every input took too much time or memory"


@dataclass(frozen=True)
class Verdict:
    case: Case
    covered: frozenset[coverage.Point] = frozenset()
    checks: tuple[Check, ...] = ()
    exit_status: int | None = None
    # Makes it a test of the error suite.
    cause: str = ""
    # Makes it no test at all.
    rejection: str = ""


@dataclass
class Bench:
    """The programs of one source."""

    source: Path
    subject: Subject
    programs: dict[Build, Program]
    literals: list[str]
    points: frozenset[coverage.Point] = field(init=False)

    def __post_init__(self) -> None:
        # Not from the traced build, where clearing a variable makes its declaration a line of code.
        self.points = coverage.all_points(self.programs[REFILLED], self.source)

    @cached_property
    def function_names(self) -> dict[Build, dict[int, str]]:
        names = {link_name(f.symbol, is_static=f.is_static): f.name for f in self.subject.functions}
        names |= {name: name for name in self.subject.types.callbacks}
        return {
            build: {
                program.offsets[symbol]: name for symbol, name in names.items() if symbol in program.offsets
            }
            for build, program in self.programs.items()
        }

    def verify(self, target: Target, cases: list[Case], folder: Path) -> list[Verdict]:
        runs, covered = {}, {}
        for build in TRACED, REFILLED, OPTIMISED, SANITIZED:
            runs[build] = replay(self.programs[build], target, cases, folder, observe=True)
            if "--coverage" in build.flags:
                covered[build] = coverage.measure(self.programs[build], self.source, folder, len(cases))
        return [
            self._judge(
                target, case, {b: runs[b][n] for b in runs}, [covered[b][n] & self.points for b in covered]
            )
            for n, case in enumerate(cases)
        ]

    def _judge(
        self, target: Target, case: Case, runs: dict[Build, Run], paths: list[frozenset[coverage.Point]]
    ) -> Verdict:
        first, endings = runs[TRACED], {(run.ending, run.status) for run in runs.values()}
        if any(run.ending == "refused" for run in runs.values()):
            return Verdict(case, rejection=REFUSED)
        if cause := runs[SANITIZED].cause or (runs[REFILLED].cause and first.cause):
            # After undefined behaviour, the path means nothing.
            return Verdict(case, paths[0] if runs[SANITIZED].ending == "signal" else frozenset(), cause=cause)
        if any(run.ending == "heavy" for run in runs.values()):
            return Verdict(case, rejection=HEAVY)
        if len(endings) > 1 or len(set(paths)) > 1:
            return Verdict(case, rejection=UNSTABLE)
        # Last, as it is the slowest.
        unset = memcheck.unset_bits(self.programs[REFILLED], target, case)
        if unset.ending != first.ending:
            return Verdict(case, rejection={"unset": UNSET, "heavy": HEAVY}.get(unset.ending, UNCHECKED))
        if first.ending == "exit":
            return Verdict(case, paths[0], exit_status=first.status)
        names = Names(target, case)
        seen, *others = (checks_of(run, names, self.function_names[build]) for build, run in runs.items())
        flipped = checks_of(memcheck.flipped(first, unset), names, self.function_names[TRACED])
        agreed = set(seen).intersection(flipped, *others)
        has_result = any(re.search(r"\bactual\b", check.actual) for check in agreed)
        if isinstance(target.signature.result, Scalar) and not has_result:
            return Verdict(case, rejection=UNSTABLE)
        return Verdict(case, paths[0], tuple(check for check in seen if check in agreed))
