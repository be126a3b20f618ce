"""Runs tests on a build of the real mutant."""

from collections.abc import Sequence
from dataclasses import replace

from core.campaign.judging.confirmation import KillConfirmer
from core.campaign.judging.decisions import Aborted, Cleared, Decision
from core.campaign.preparation.baseline import Baseline
from core.campaign.programs import Rebuilt
from core.campaign.scheduler import Procedure, retrying
from core.campaign.trial import TestId, Trial


def run_on_rebuild(
    program: Rebuilt, tests: Sequence[TestId], baseline: Baseline, confirmer: KillConfirmer
) -> Procedure[Decision]:
    passed: list[TestId] = []
    # A run stops at its first failure, so after one that does not count there are tests left.
    while remaining := baseline.usable(tests, passed):
        trial = Trial(program, remaining, baseline.timeout, stop_early=True)
        run = yield from retrying(trial)
        if run.problem:
            return Aborted(run.problem, run.log)
        passed += run.not_failed
        for test, result in baseline.failures(run):
            if decision := (yield from confirmer.confirm(trial, test, result)):
                return replace(decision, passed=passed)
    return Cleared(passed)
