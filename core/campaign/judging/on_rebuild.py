"""Runs tests on a build of the real mutant."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.campaign.judging.confirmation import KillConfirmer
from core.campaign.judging.decisions import Aborted, Cleared, Decision, Killed, NeedsRebuild, verdict_of
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, Trust
from core.campaign.programs import Extent, Rebuilt
from core.campaign.scheduler import Procedure, retrying
from core.campaign.trial import Problem, TestId, Trial
from core.campaign.verdict import Verdict
from core.mutation.mutant import Mutant

_MAX_LEAN_TESTS = 8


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


class Rebuilder:
    """Settles what the switched build leaves open. It first builds only the likeliest killers."""

    def __init__(self, baseline: Baseline, confirmer: KillConfirmer) -> None:
        self._baseline = baseline
        self._confirmer = confirmer
        # By test file: the mutants that it killed on a rebuild, less those that it let pass.
        self._record: Counter[str] = Counter()

    def judge(self, mutant: Mutant, tests: Sequence[Reach], need: NeedsRebuild) -> Procedure[Verdict]:
        source, passed = mutant.mutated(), list(need.passed)

        def attempt(extent: Extent, chosen: Iterable[TestId]) -> Procedure[Decision]:
            due = self._baseline.usable(chosen, passed)
            decision = yield from run_on_rebuild(
                Rebuilt(source, extent), due, self._baseline, self._confirmer
            )
            passed.extend(decision.passed)
            return replace(decision, passed=())

        decision = yield from attempt(Extent.TESTS, _for_lean_rebuild(tests, need.suspects or need.remaining))
        if _needs_full_rebuild(decision):
            decision = yield from attempt(Extent.FILES, self._of_usual_killer(need.remaining))
            if isinstance(decision, Cleared):
                decision = yield from attempt(Extent.FILES, need.remaining)
            killing = {decision.test.file} if isinstance(decision, Killed) else set()
            self._record.update(killing)
            self._record.subtract({test.file for test in passed[len(need.passed) :]} - killing)
        return verdict_of(decision, rebuilt=True, earlier=passed)

    def _of_usual_killer(self, tests: Sequence[TestId]) -> list[TestId]:
        """The tests of a file that kills most mutants, as one that checks gas or bytecode does."""
        best = max((test.file for test in tests), key=self._record.__getitem__, default="")
        return [test for test in tests if test.file == best and self._record[best] > 0]


def _for_lean_rebuild(reaches: Sequence[Reach], ranked: Sequence[TestId]) -> list[TestId]:
    # Removing its neighbours could change how a test is optimised, which an untrusted one can tell.
    trusted = {reach.test for reach in reaches if reach.trust is Trust.FULL}
    candidates = [test for test in ranked if test in trusted]
    return [test for test in candidates if test.file == candidates[0].file][:_MAX_LEAN_TESTS]


def _needs_full_rebuild(lean: Decision) -> bool:
    """A lean build that fails or crashes may do so because of what it leaves out."""
    if isinstance(lean, Aborted):
        return lean.problem in (Problem.COMPILER, Problem.TOOLING)
    return isinstance(lean, Cleared)
