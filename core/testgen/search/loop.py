"""Finds the cases for one function: guesses first, then the solver for the branches that they miss."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from core.testgen.execute.builds import SANITIZED, SYMBOLIC, TRACED
from core.testgen.execute.replay import Execution, replay
from core.testgen.execute.verification import HEAVY, BuiltSource
from core.testgen.model.cases import Case, plainest, tidied
from core.testgen.model.results import CoveragePoint, VerifiedCase
from core.testgen.model.subject import FunctionUnderTest
from core.testgen.search.guesses import Guesser
from core.testgen.search.shrinking import shrink
from core.testgen.search.solver_process import Exploration, SolverLimits

_FIRST_GUESSES = 40
_GUESSES_PER_ROUND = 100
_ROUNDS = 15
_VERIFIED_PER_BATCH = 16
_MOST_ERRORS = 4
_TRIES_PER_PATH = 3


@dataclass
class Search:
    """The state of the search for one function's cases."""

    built: BuiltSource
    tested: FunctionUnderTest
    folder: Path
    regressions: list[VerifiedCase] = field(default_factory=list)
    errors: list[VerifiedCase] = field(default_factory=list)
    # Why there is no test, if there is none.
    rejection: str = HEAVY
    # Why the solver stopped early.
    interruption: str = ""
    # The cases that are worth varying.
    corpus: list[Case] = field(default_factory=list)
    _edges: set[str] = field(default_factory=set)
    # How often each path through the code gave no regression test.
    _failed_paths: Counter[frozenset[str]] = field(default_factory=Counter)

    @property
    def own_points(self) -> frozenset[CoveragePoint]:
        return frozenset(
            point for point in self.built.points if point.function == self.tested.function.symbol
        )

    @property
    def found(self) -> list[VerifiedCase]:
        return [*self.regressions, *self.errors]

    @property
    def is_complete(self) -> bool:
        return bool(self.found) and not self.own_points.difference(*(each.covered for each in self.found))

    @property
    def _error_kinds(self) -> set[str]:
        return {_kind(error.cause) for error in self.errors}

    def run(self, limits: SolverLimits) -> None:
        guesser = Guesser(self.tested, self.built.literals)
        first = [plainest(self.tested), *(guesser.fresh() for _ in range(_FIRST_GUESSES))]
        self.consider(first)
        self._look_for_errors(first[:12])
        self._vary(guesser)
        self._solve(guesser, limits)
        # Sequences come last, so that a test has one only where a single stub value is not enough.
        if not self.is_complete and self.tested.sequences:
            self.tested = guesser.tested = self.tested.with_sequences()
            self._failed_paths.clear()
            self.consider([guesser.fresh() for _ in range(_FIRST_GUESSES)])
            self._vary(guesser)
            self._solve(guesser, limits)

    def _solve(self, guesser: Guesser, limits: SolverLimits) -> None:
        if not self.is_complete and self.tested.roots:
            with Exploration(self.built.programs[SYMBOLIC], self.tested, limits) as exploration:
                for case in exploration:
                    self.consider([tidied(self.tested, plainest(self.tested) | case)], from_solver=True)
                    if self.is_complete:
                        break
            self.interruption = exploration.interruption
            self._vary(guesser)

    def consider(self, cases: list[Case], *, from_solver: bool = False) -> bool:
        """Keeps the cases that go somewhere new, and tells whether there were any."""
        cases = list({tuple(case.items()): case for case in cases}.values())
        runs, expected = self._trace(cases), set(self._edges)
        promising: list[tuple[Case, frozenset[str]]] = []
        for case, run in zip(cases, runs, strict=True):
            # A path that failed may work with other values, so it gets a few tries.
            is_hopeless = self._failed_paths[run.edges] >= _TRIES_PER_PATH * (2 if from_solver else 1)
            is_new = not run.edges <= expected or (
                run.ending != "return" and run.edges not in self._failed_paths
            )
            if run.ending != "heavy" and is_new and not is_hopeless and len(promising) < _VERIFIED_PER_BATCH:
                promising.append((case, run.edges))
                if run.ending == "return":
                    expected |= run.edges
                else:
                    self._failed_paths[run.edges] += _TRIES_PER_PATH
        results = self.built.verify(self.tested, [case for case, _ in promising], self.folder)
        known = len(self._edges)
        for verified, (case, edges) in zip(results, promising, strict=True):
            if edges not in self._failed_paths or not self.corpus:
                self.corpus.append(case)
            if verified.rejection or verified.cause:
                self._failed_paths[edges] += 1
                self._note_failure(verified)
            else:
                self._edges |= edges
                self.regressions.append(verified)
        return len(self._edges) > known

    def smallest(self, verified: VerifiedCase) -> VerifiedCase:
        """The simplest case found that has the same error, or takes the same path."""
        build = SANITIZED if verified.cause else TRACED

        def behaviours(cases: list[Case]) -> list[object]:
            runs = replay(self.built.programs[build], self.tested, cases, self.folder)
            return [_kind(run.cause) if verified.cause else (run.ending, run.edges) for run in runs]

        original = behaviours([verified.case])[0]
        history = shrink(self.tested, verified.case, lambda cases: [b == original for b in behaviours(cases)])
        for cases in history[1:][-1:], history[1:-1][::-1]:
            for smaller in self.built.verify(self.tested, cases, self.folder):
                is_same = _kind(smaller.cause) == _kind(verified.cause) and not smaller.rejection
                if is_same and smaller.covered >= verified.covered:
                    return smaller
        return verified

    def _trace(self, cases: list[Case]) -> list[Execution]:
        return replay(self.built.programs[TRACED], self.tested, cases, self.folder)

    def _vary(self, guesser: Guesser) -> None:
        idle = 0
        for _ in range(_ROUNDS if self.tested.roots else 0):
            if self.is_complete or idle == 2:
                return
            parents = guesser.random.choices(self.corpus, k=_GUESSES_PER_ROUND) if self.corpus else []
            cases = [*map(guesser.varied, parents), *(guesser.fresh() for _ in range(10))]
            idle = 0 if self.consider(cases) else idle + 1

    def _look_for_errors(self, cases: list[Case]) -> None:
        """Runs cases under the sanitizers, since undefined behaviour often takes no new path."""
        runs = replay(self.built.programs[SANITIZED], self.tested, cases, self.folder)
        new = {_kind(run.cause): case for case, run in zip(cases, runs, strict=True) if run.cause}
        cases = [case for kind, case in new.items() if kind not in self._error_kinds]
        for verified in self.built.verify(self.tested, cases, self.folder):
            self._note_failure(verified)

    def _note_failure(self, verified: VerifiedCase) -> None:
        self.rejection = verified.rejection or self.rejection
        if not verified.cause or self._breaks_precondition(verified):
            return
        adds_coverage = verified.covered.difference(*(other.covered for other in self.found))
        is_new_kind = _kind(verified.cause) not in self._error_kinds
        if adds_coverage or (is_new_kind and len(self.errors) < _MOST_ERRORS):
            self.errors.append(verified)

    def _breaks_precondition(self, verified: VerifiedCase) -> bool:
        """Most functions rightly assume that a pointer parameter is not null."""
        has_null = any(not verified.case.get(key) for key in plainest(self.tested))
        return has_null and bool(re.search("null pointer|segmentation", verified.cause))


def _kind(cause: str) -> str:
    """The cause without the values in it, so that one error counts once."""
    return re.sub(r"(?<![:\d])-?\d[\d.e+]*", "", cause)
