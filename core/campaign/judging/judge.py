"""Reaches a verdict on one mutant: on the switched build where that is faithful, else on a rebuild."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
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
from core.campaign.judging.on_rebuild import Rebuilder, run_on_rebuild
from core.campaign.judging.on_switched import SwitchedTester
from core.campaign.judging.ranking import Ranker
from core.campaign.judging.selection import Selector
from core.campaign.judging.watching import Passes, Watcher
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, Trust
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.programs import Extent, MutantOn, Rebuilt
from core.campaign.scheduler import Procedure, retrying
from core.campaign.tool import TestAnalysis
from core.campaign.trial import TestId, TestKind, Trial
from core.campaign.verdict import Status, Verdict
from core.mutation.mutant import Mutant
from core.solidity.observations import Observation
from core.support.grouping import grouped

Progress = Mapping[Mutant, Collection[TestId]]  # the tests that each mutant is known to pass
Narrowing = Callable[[Mapping[Mutant, Sequence[Reach]]], Mapping[Mutant, MutantOn]]
_log = logging.getLogger(__name__)


class Judge(Protocol):
    """Mutants are screened, long tests are watched for those that are left, and then those are judged."""

    def screen(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        """Like `judge`, but gives Pending where that would take a long test."""

    def watch(self, cleared: Progress) -> Iterable[Procedure[None]]:
        """Finds out which long tests these mutants infect."""

    def test_equals(self, cleared: Progress) -> Iterable[Procedure[Passes]]:
        """Runs a long test once for all the mutants that do the same in it."""

    def narrow(self, cleared: Progress, narrowing: Narrowing) -> None:
        """Moves these mutants to a switched build of their own, if that pays."""

    def judge(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        """Tests in `cleared` are known not to kill the mutant, and need not run."""


class RebuildJudge:
    """The reference: edit one copy, build it, run every test."""

    def __init__(self, analysis: TestAnalysis, baseline: Baseline) -> None:
        self._baseline = baseline
        self._confirmer = KillConfirmer(analysis, baseline)

    def screen(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        return self.judge(mutant, cleared)

    def watch(self, cleared: Progress) -> Iterable[Procedure[None]]:
        return ()

    def test_equals(self, cleared: Progress) -> Iterable[Procedure[Passes]]:
        return ()

    def narrow(self, cleared: Progress, narrowing: Narrowing) -> None:
        pass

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
        confirmer = KillConfirmer(analysis, baseline)
        self._rebuilder = Rebuilder(baseline, confirmer)
        self._selector = Selector(reaches, switched.probes, graph.observing(Observation.READS_ADDRESS_BITS))
        self._infections = Infections(analysis, switched, reaches)
        self._watcher = switched.build and Watcher(switched.build, baseline, self._infections)
        self._programs = switched.programs
        self._screened: dict[Mutant, MutantOn | None] = {}  # those left Pending, and where to go on
        self._ranker = Ranker(switched.probes, sharing)
        self._tester = SwitchedTester(
            switched,
            baseline,
            self._ranker,
            confirmer,
            graph.run_by_constructors_with_immutables,
            can_cap_gas=can_cap_gas,
        )

    def screen(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        return self._judge(mutant, cleared, may_wait=True)

    def watch(self, cleared: Progress) -> Iterable[Procedure[None]]:
        return self._watcher.on_original(self._tests(cleared, Infection.UNKNOWN)) if self._watcher else ()

    def test_equals(self, cleared: Progress) -> Iterable[Procedure[Passes]]:
        return (
            self._watcher.on_equal_mutants(self._tests(cleared, Infection.POSSIBLE)) if self._watcher else ()
        )

    def narrow(self, cleared: Progress, narrowing: Narrowing) -> None:
        left = self._tests(cleared, Infection.POSSIBLE, Infection.UNKNOWN)
        trusted = {
            m: [r for r in left[m] if r.trust is not Trust.NONE] for m in left if self._screened.get(m)
        }
        self._screened |= narrowing({mutant: tests for mutant, tests in trusted.items() if tests})

    def judge(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        return self._judge(mutant, cleared, may_wait=False)

    def _judge(self, mutant: Mutant, cleared: Collection[TestId], *, may_wait: bool) -> Procedure[Verdict]:
        by_infection = self._sorted_tests(mutant, cleared)
        # Their first few inputs are known to leave the mutant harmless.
        unknown = [replace(reach, brief_seconds=None) for reach in by_infection[Infection.UNKNOWN]]
        tests, program = by_infection[Infection.POSSIBLE], self._programs.get(mutant)
        if mutant in self._screened:
            tests, program = [replace(r, brief_seconds=None) for r in tests], self._screened.pop(mutant)
        postponed = [r for r in tests if may_wait and program and r.is_long and r.trust is Trust.FULL]
        tests, later = (tests, [*postponed, *unknown]) if may_wait else ([*tests, *unknown], [])
        has_passed = any(reach.test in cleared for reach in self._selector.select(mutant).reached_by)
        decision = yield from self._tester.test(
            mutant, program, tests, {reach.test for reach in postponed}, has_passed=has_passed
        )
        outcome = decision.decision if isinstance(decision, NeedsCompiling) else decision
        has_no_lead = isinstance(outcome, Cleared) or (
            isinstance(outcome, NeedsRebuild) and not outcome.suspects
        )
        if later and has_no_lead:
            self._screened[mutant] = program
            return Verdict(Status.PENDING, tests_run=[*cleared, *outcome.passed])
        match decision:
            case NeedsRebuild():
                _log.info("%s %s is rebuilt: %s", mutant.place, mutant.id, decision.reason)
                remaining = dict.fromkeys([*decision.remaining, *(reach.test for reach in later)])
                need = replace(decision, remaining=list(remaining))
                verdict = yield from self._rebuilder.judge(mutant, [*tests, *later], need)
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

    def _tests(self, cleared: Progress, *kinds: Infection) -> dict[Mutant, list[Reach]]:
        by_infection = ((mutant, self._sorted_tests(mutant, cleared[mutant])) for mutant in cleared)
        return {mutant: [reach for kind in kinds for reach in tests[kind]] for mutant, tests in by_infection}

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
        if not infections.has_rule(mutant):
            return replace(survived, reached_by=reached_by)
        infects = [test for test in reached_by if infections.may_differ(mutant, test)]
        return replace(survived, reached_by=reached_by, infects=infects)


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
