"""Reaches a verdict on one mutant: on the switched build where that is faithful, else on a rebuild."""

import logging
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from core.campaign.judging.confirmation import KillConfirmer
from core.campaign.judging.decisions import (
    Aborted,
    Cleared,
    Decision,
    NeedsCompiling,
    NeedsRebuild,
    verdict_of,
)
from core.campaign.judging.infections import Infection, Infections
from core.campaign.judging.on_rebuild import run_on_rebuild
from core.campaign.judging.on_switched import SwitchedTester
from core.campaign.judging.ranking import Ranker
from core.campaign.judging.selection import Selector
from core.campaign.judging.watching import watch_long_tests
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, Trust
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.programs import Extent, Rebuilt
from core.campaign.scheduler import Procedure, retrying
from core.campaign.tool import TestAnalysis
from core.campaign.trial import Problem, TestId, TestKind, Trial
from core.campaign.verdict import Status, Verdict
from core.mutation.mutant import Mutant
from core.solidity.observations import Observation
from core.support.grouping import grouped

_MAX_LEAN_TESTS = 8
_log = logging.getLogger(__name__)


class Judge(Protocol):
    """Mutants are screened, long tests are watched for those that are left, and then those are judged."""

    def screen(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        """Like `judge`, but gives Pending where watching a long test could save running it."""

    def watch(self, cleared: Mapping[Mutant, Collection[TestId]]) -> Iterable[Procedure[None]]: ...

    def judge(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        """Tests in `cleared` are known not to kill the mutant, and need not run."""


class RebuildJudge:
    """The reference: edit one copy, build it, run every test."""

    def __init__(self, analysis: TestAnalysis, baseline: Baseline) -> None:
        self._baseline = baseline
        self._confirmer = KillConfirmer(analysis, baseline)

    def screen(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        return self.judge(mutant, cleared)

    def watch(self, cleared: Mapping[Mutant, Collection[TestId]]) -> Iterable[Procedure[None]]:
        return ()

    def judge(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        tests = self._baseline.usable(self._baseline.results, cleared)
        decision = yield from run_on_rebuild(
            Rebuilt(mutant.mutated()), tests, self._baseline, self._confirmer
        )
        return verdict_of(decision, rebuilt=True)


class SwitchJudge:
    """The fast path: select tests, run them on the switched build, and rebuild for what that leaves open."""

    def __init__(
        self,
        analysis: TestAnalysis,
        baseline: Baseline,
        switched: SwitchedMutants,
        reaches: Sequence[Reach],
        sharing: Container[TestId],
        *,
        can_cap_gas: bool,
    ) -> None:
        """`sharing` has the tests that can run in one process with other mutants' tests."""
        graph = analysis.call_graph
        self._baseline = baseline
        self._confirmer = KillConfirmer(analysis, baseline)
        self._selector = Selector(reaches, switched.probes, graph.observing(Observation.READS_ADDRESS_BITS))
        self._build = switched.build
        self._infections = Infections(analysis, switched, reaches)
        self._ranker = Ranker(switched.probes, sharing)
        self._tester = SwitchedTester(
            switched,
            baseline,
            self._ranker,
            self._confirmer,
            graph.run_by_constructors_with_immutables,
            can_cap_gas=can_cap_gas,
        )

    def screen(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        return self._judge(mutant, cleared, may_wait=True)

    def watch(self, cleared: Mapping[Mutant, Collection[TestId]]) -> Iterable[Procedure[None]]:
        unknown = {
            mutant: self._sorted_tests(mutant, cleared[mutant])[Infection.UNKNOWN] for mutant in cleared
        }
        return watch_long_tests(self._build, self._baseline, self._infections, unknown) if self._build else ()

    def judge(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        return self._judge(mutant, cleared, may_wait=False)

    def _judge(self, mutant: Mutant, cleared: Collection[TestId], *, may_wait: bool) -> Procedure[Verdict]:
        by_infection = self._sorted_tests(mutant, cleared)
        # Their first few inputs are known to leave the mutant harmless.
        unknown = [replace(reach, brief_seconds=None) for reach in by_infection[Infection.UNKNOWN]]
        tests, later = by_infection[Infection.POSSIBLE], unknown
        if not may_wait:
            tests, later = [*tests, *unknown], []
        has_passed = any(reach.test in cleared for reach in self._selector.select(mutant).reached_by)
        decision = yield from self._tester.test(mutant, tests, has_passed=has_passed)
        outcome = decision.decision if isinstance(decision, NeedsCompiling) else decision
        has_no_lead = isinstance(outcome, Cleared) or (
            isinstance(outcome, NeedsRebuild) and not outcome.suspects
        )
        if later and has_no_lead:
            return Verdict(Status.PENDING, tests_run=[*cleared, *outcome.passed])
        match decision:
            case NeedsRebuild():
                _log.info("%s %s is rebuilt: %s", mutant.place, mutant.id, decision.reason)
                need = replace(decision, remaining=[*decision.remaining, *(reach.test for reach in later)])
                verdict = yield from self._rebuild(mutant, [*tests, *later], need)
            case NeedsCompiling():
                _log.info("%s %s is compiled by itself: %s", mutant.place, mutant.id, decision.reason)
                verdict = yield from _compile(mutant, decision.decision)
            case _:
                verdict = verdict_of(decision, rebuilt=False)
        if verdict.killer:
            self._ranker.remember_kill(mutant, verdict.killer)
        # A skipped fuzz test counts as passed, so that `verify` knows a kill by other inputs for luck.
        skipped = (*by_infection[Infection.HARMLESS], *by_infection[Infection.UNREACHED])
        sampled = (reach.test for reach in skipped if reach.kind is not TestKind.UNIT)
        verdict = replace(verdict, tests_run=[*cleared, *sampled, *verdict.tests_run])
        return self._explained(mutant, verdict) if verdict.status is Status.SURVIVED else verdict

    def _sorted_tests(self, mutant: Mutant, cleared: Collection[TestId]) -> dict[Infection, list[Reach]]:
        tests = (reach for reach in self._selector.select(mutant).tests if reach.test not in cleared)
        return defaultdict(list, grouped(tests, lambda reach: self._infections.of(mutant, reach)))

    def _explained(self, mutant: Mutant, survived: Verdict) -> Verdict:
        """With the tests that reach the mutant, and those of them that it may infect."""
        selection, infections = self._selector.select(mutant), self._infections
        seen = (reach for reach in selection.tests if infections.was_reached(mutant, reach.test))
        found = {reach.test: infections.of(mutant, reach) for reach in (*selection.reached_by, *seen)}
        reached_by = sorted(test for test in found if found[test] is not Infection.UNREACHED)
        if not reached_by:
            return replace(survived, status=Status.NO_COVERAGE)
        infects = [test for test in reached_by if found[test] is not Infection.HARMLESS]
        return replace(
            survived, reached_by=reached_by, infects=infects if infections.has_rule(mutant) else None
        )

    def _rebuild(self, mutant: Mutant, tests: Sequence[Reach], need: NeedsRebuild) -> Procedure[Verdict]:
        full, passed = Rebuilt(mutant.mutated(), Extent.FILES), list(need.passed)
        lean = replace(full, extent=Extent.TESTS)
        # Building only the likeliest killers is much quicker than building all that import the file.
        likeliest = _for_lean_rebuild(tests, need.suspects or need.remaining)
        decision = yield from run_on_rebuild(lean, likeliest, self._baseline, self._confirmer)
        if _needs_full_rebuild(decision):
            passed += decision.passed
            rest = self._baseline.usable(need.remaining, passed)
            decision = yield from run_on_rebuild(full, rest, self._baseline, self._confirmer)
        return verdict_of(decision, rebuilt=True, earlier=passed)


def judge_by_every_test(judge: Judge, mutant: Mutant, cleared: Collection[TestId]) -> Procedure[Verdict]:
    """Goes on after a kill, until every test that kills the mutant is known."""
    first = verdict = yield from judge.judge(mutant, cleared)
    killers: list[TestId] = []
    while verdict.killer:
        killers.append(verdict.killer)
        cleared = {*cleared, *verdict.tests_run, *killers}
        verdict = yield from judge.judge(mutant, cleared)
    return replace(first, other_killers=killers[1:], failed_test="", reached_by=verdict.reached_by)


def _compile(mutant: Mutant, decision: Decision) -> Procedure[Verdict]:
    run = yield from retrying(Trial(Rebuilt(mutant.mutated(), Extent.TESTS), []))
    if run.problem:
        return verdict_of(Aborted(run.problem, run.log, decision.passed), rebuilt=True)
    return verdict_of(decision, rebuilt=False)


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
