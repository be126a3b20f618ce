"""Decides what a case proves, by running it in builds that differ wherever C leaves things open."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from core.testgen.emit.naming import VariableNames
from core.testgen.execute import coverage, memcheck
from core.testgen.execute.builds import OPTIMISED, REFILLED, SANITIZED, TRACED, Build, Program
from core.testgen.execute.checks import checks_of
from core.testgen.execute.replay import Execution, replay
from core.testgen.model.cases import Case
from core.testgen.model.linkage import link_name
from core.testgen.model.results import CoveragePoint, VerifiedCase
from core.testgen.model.shapes import Scalar
from core.testgen.model.subject import FunctionUnderTest, SourceUnderTest

UNSTABLE = "its result depends on an address, on uninitialised memory or on the compiler"
REFUSED = "it makes a system call in assembly, or calls an outside function that never returns"
UNSET = "it uses uninitialised memory"
UNCHECKED = "valgrind cannot run it, so a use of uninitialised memory would go unnoticed"
HEAVY = "every input took too much time or memory"


@dataclass
class BuiltSource:
    """A source under test, with its program for each build."""

    source: Path
    subject: SourceUnderTest
    programs: dict[Build, Program]
    literals: list[str]
    points: frozenset[CoveragePoint] = field(init=False)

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

    def verify(self, tested: FunctionUnderTest, cases: list[Case], folder: Path) -> list[VerifiedCase]:
        runs, covered = {}, {}
        for build in TRACED, REFILLED, OPTIMISED, SANITIZED:
            runs[build] = replay(self.programs[build], tested, cases, folder, observe=True)
            if "--coverage" in build.flags:
                covered[build] = coverage.measure(self.programs[build], self.source, folder, len(cases))
        return [
            self._judge(
                tested, case, {b: runs[b][n] for b in runs}, [covered[b][n] & self.points for b in covered]
            )
            for n, case in enumerate(cases)
        ]

    def _judge(
        self,
        tested: FunctionUnderTest,
        case: Case,
        runs: dict[Build, Execution],
        paths: list[frozenset[CoveragePoint]],
    ) -> VerifiedCase:
        first, endings = runs[TRACED], {(run.ending, run.status) for run in runs.values()}
        if any(run.ending == "refused" for run in runs.values()):
            return VerifiedCase(case, rejection=REFUSED)
        if cause := runs[SANITIZED].cause or (runs[REFILLED].cause and first.cause):
            # After undefined behaviour, the path means nothing.
            return VerifiedCase(
                case, paths[0] if runs[SANITIZED].ending == "signal" else frozenset(), cause=cause
            )
        if any(run.ending == "heavy" for run in runs.values()):
            return VerifiedCase(case, rejection=HEAVY)
        if len(endings) > 1 or len(set(paths)) > 1:
            return VerifiedCase(case, rejection=UNSTABLE)
        # Last, as it is the slowest.
        unset = memcheck.unset_bits(self.programs[REFILLED], tested, case)
        if unset.ending != first.ending:
            return VerifiedCase(case, rejection={"unset": UNSET, "heavy": HEAVY}.get(unset.ending, UNCHECKED))
        if first.ending == "exit":
            return VerifiedCase(case, paths[0], exit_status=first.status)
        names = VariableNames(tested, case)
        seen, *others = (checks_of(run, names, self.function_names[build]) for build, run in runs.items())
        flipped = checks_of(memcheck.flipped(first, unset), names, self.function_names[TRACED])
        agreed = set(seen).intersection(flipped, *others)
        has_result = any(re.search(r"\bactual\b", check.actual) for check in agreed)
        if isinstance(tested.signature.result, Scalar) and not has_result:
            return VerifiedCase(case, rejection=UNSTABLE)
        return VerifiedCase(case, paths[0], tuple(check for check in seen if check in agreed))
