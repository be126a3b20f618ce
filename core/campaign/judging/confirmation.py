"""Makes sure that a mutant, and not chance, is what failed a test."""

from dataclasses import replace

from core.campaign.judging.decisions import Aborted, Killed
from core.campaign.preparation.baseline import Baseline
from core.campaign.programs import MutantOn, Rebuilt
from core.campaign.scheduler import Procedure, retrying
from core.campaign.tool import TestAnalysis
from core.campaign.trial import Problem, Replay, Reseeded, Result, TestId, Trial

_FIRST_KILL_CONTROLS = 4  # runs with no mutant on, when a test that could be flaky first kills
_OTHER_SEEDS = 2


class KillConfirmer:
    def __init__(self, analysis: TestAnalysis, baseline: Baseline) -> None:
        self._analysis = analysis
        self._baseline = baseline
        self._controlled: set[TestId] = set()

    def confirm(self, trial: Trial, test: TestId, result: Result) -> Procedure[Killed | Aborted | None]:
        """None if the failure does not count. Unless the switches may be its cause, the test is now flaky."""
        footprint = self._analysis.footprint(test)
        for check, must_fail in self._checks(trial, test, result):
            run = yield from retrying(check)
            if run.problem:
                return Aborted(Problem.TOOLING, run.log)
            if run.fails(test) == must_fail:
                continue
            # An input that the mutant computed may fail anywhere, yet it never arises without the mutant.
            may_be_computed = footprint.has_fixtures and not footprint.uses_outside
            if may_be_computed and (yield from _fails_with_any_seed(trial, test)):
                break
            if isinstance(trial.program, Rebuilt) or footprint.uses_outside:
                self._baseline.flaky.add(test)
            return None
        return Killed(test, result)

    def _checks(self, trial: Trial, test: TestId, result: Result) -> list[tuple[Trial, bool]]:
        """The trials that would confirm the kill, and whether each has to fail."""
        assert isinstance(trial.program, MutantOn | Rebuilt)
        inputs = Replay(result.counterexample) if result.counterexample else trial.inputs
        again = replace(trial, tests=[test], inputs=inputs, expected_seconds=0)
        control = replace(again, program=trial.program.without_mutant())
        if not self._analysis.footprint(test).uses_outside:
            return [(control, False)] if result.counterexample else []
        repeats = 1 if test in self._controlled else _FIRST_KILL_CONTROLS
        self._controlled.add(test)
        return [*[(control, False)] * repeats, (again, True)]


def _fails_with_any_seed(trial: Trial, test: TestId) -> Procedure[bool]:
    for offset in range(1, _OTHER_SEEDS + 1):
        run = yield from retrying(replace(trial, tests=[test], inputs=Reseeded(offset)))
        if not run.fails(test):
            return False
    return True
