"""Finds the cases for one function: guesses first, then the solver for the branches that they miss."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from core.testgen.execute.builds import SANITIZED, SYMBOLIC, TRACED
from core.testgen.execute.coverage import Point
from core.testgen.execute.replay import Run, replay
from core.testgen.execute.verification import HEAVY, Bench, Verdict
from core.testgen.model.cases import Case, plainest, tidied
from core.testgen.model.subject import Target
from core.testgen.search.guesses import Guesser
from core.testgen.search.shrinking import shrink
from core.testgen.search.solver_process import Exploration, Limits

_FIRST_GUESSES, _GUESSES_PER_ROUND, _ROUNDS, _VERIFIED_PER_BATCH, _MOST_ERRORS = 40, 100, 15, 16, 4


@dataclass
class Search:
    bench: Bench
    target: Target
    folder: Path
    regressions: list[Verdict] = field(default_factory=list)
    # By cause, without its values.
    errors: dict[str, Verdict] = field(default_factory=dict)
    rejection: str = HEAVY
    interruption: str = ""
    corpus: list[Case] = field(default_factory=list)
    _edges: set[str] = field(default_factory=set)
    _failed_paths: list[frozenset[str]] = field(default_factory=list)

    @property
    def own_points(self) -> frozenset[Point]:
        return frozenset(
            point for point in self.bench.points if point.function == self.target.function.symbol
        )

    @property
    def is_complete(self) -> bool:
        found = [*self.regressions, *self.errors.values()]
        return bool(found) and not self.own_points.difference(*(verdict.covered for verdict in found))

    def run(self, limits: Limits) -> None:
        guesser = Guesser(self.target, self.bench.literals)
        first = [plainest(self.target), *(guesser.fresh() for _ in range(_FIRST_GUESSES))]
        self.consider(first)
        self._look_for_errors(first[:12])
        self._vary(guesser)
        self._solve(guesser, limits)
        # Only now, so that a test has a sequence only where one value cannot do.
        if not self.is_complete and self.target.sequences:
            self.target = guesser.target = self.target.with_sequences()
            self._failed_paths.clear()
            self.consider([guesser.fresh() for _ in range(_FIRST_GUESSES)])
            self._vary(guesser)
            self._solve(guesser, limits)

    def _solve(self, guesser: Guesser, limits: Limits) -> None:
        if not self.is_complete and self.target.roots:
            with Exploration(self.bench.programs[SYMBOLIC], self.target, limits) as exploration:
                for case in exploration:
                    self.consider([tidied(self.target, plainest(self.target) | case)], patiently=True)
                    if self.is_complete:
                        break
            self.interruption = exploration.interruption
            self._vary(guesser)

    def consider(self, cases: list[Case], *, patiently: bool = False) -> bool:
        """Keeps the cases that go somewhere new, and tells whether there were any."""
        cases = list({tuple(case.items()): case for case in cases}.values())
        runs, expected = self._trace(cases), set(self._edges)
        promising: list[tuple[Case, frozenset[str]]] = []
        for case, run in zip(cases, runs, strict=True):
            # A path that failed once may work with other values, but not for ever.
            is_hopeless = self._failed_paths.count(run.edges) >= (6 if patiently else 3)
            is_news = not run.edges <= expected or (
                run.ending != "return" and run.edges not in self._failed_paths
            )
            if run.ending != "heavy" and is_news and not is_hopeless and len(promising) < _VERIFIED_PER_BATCH:
                promising.append((case, run.edges))
                if run.ending == "return":
                    expected |= run.edges
                else:
                    self._failed_paths += [run.edges] * 3
        verdicts = self.bench.verify(self.target, [case for case, _ in promising], self.folder)
        known = len(self._edges)
        for verdict, (case, edges) in zip(verdicts, promising, strict=True):
            self.corpus += [case] * (edges not in self._failed_paths or not self.corpus)
            if verdict.rejection or verdict.cause:
                self._failed_paths.append(edges)
                self._note_failure(verdict)
            else:
                self._edges |= edges
                self.regressions.append(verdict)
        return len(self._edges) > known

    def smallest(self, verdict: Verdict) -> Verdict:
        build = SANITIZED if verdict.cause else TRACED

        def behaviours(cases: list[Case]) -> list[object]:
            runs = replay(self.bench.programs[build], self.target, cases, self.folder)
            return [_kind(run.cause) if verdict.cause else (run.ending, run.edges) for run in runs]

        original = behaviours([verdict.case])[0]
        history = shrink(self.target, verdict.case, lambda cases: [b == original for b in behaviours(cases)])
        for cases in history[1:][-1:], history[1:-1][::-1]:
            for smaller in self.bench.verify(self.target, cases, self.folder):
                is_same = _kind(smaller.cause) == _kind(verdict.cause) and not smaller.rejection
                if is_same and smaller.covered >= verdict.covered:
                    return smaller
        return verdict

    def _trace(self, cases: list[Case]) -> list[Run]:
        return replay(self.bench.programs[TRACED], self.target, cases, self.folder)

    def _vary(self, guesser: Guesser) -> None:
        idle = 0
        for _ in range(_ROUNDS if self.target.roots else 0):
            if self.is_complete or idle == 2:
                return
            parents = guesser.random.choices(self.corpus, k=_GUESSES_PER_ROUND) if self.corpus else []
            cases = [*map(guesser.varied, parents), *(guesser.fresh() for _ in range(10))]
            idle = 0 if self.consider(cases) else idle + 1

    def _look_for_errors(self, cases: list[Case]) -> None:
        """Undefined behaviour often takes the same path as a good input."""
        runs = replay(self.bench.programs[SANITIZED], self.target, cases, self.folder)
        new = {_kind(run.cause): case for case, run in zip(cases, runs, strict=True) if run.cause}
        cases = [case for kind, case in new.items() if kind not in self.errors]
        for verdict in self.bench.verify(self.target, cases, self.folder):
            self._note_failure(verdict)

    def _note_failure(self, verdict: Verdict) -> None:
        self.rejection = verdict.rejection or self.rejection
        if not verdict.cause or self._breaks_precondition(verdict):
            return
        found = [*self.regressions, *self.errors.values()]
        if verdict.covered.difference(*(other.covered for other in found)):
            self.errors[
                _kind(verdict.cause) + " " * len(self.errors) * (_kind(verdict.cause) in self.errors)
            ] = verdict
        elif len(self.errors) < _MOST_ERRORS:
            self.errors.setdefault(_kind(verdict.cause), verdict)

    def _breaks_precondition(self, verdict: Verdict) -> bool:
        """Most functions rightly assume that a pointer parameter is not null."""
        has_null = any(not verdict.case.get(key) for key in plainest(self.target))
        return has_null and bool(re.search("null pointer|segmentation", verdict.cause))


def _kind(cause: str) -> str:
    return re.sub(r"(?<![:\d])-?\d[\d.e+]*", "", cause)
