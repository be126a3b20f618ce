"""Runs tests on the switched build, in waves: the cheapest likely killers first, then ever more."""

from collections.abc import Container, Sequence, Set
from dataclasses import replace

from core.campaign.judging.confirmation import KillConfirmer
from core.campaign.judging.decisions import Aborted, Cleared, Decision, Killed, NeedsCompiling, NeedsRebuild
from core.campaign.judging.ranking import STARTING_SECONDS, Attempt, Ranker, attempts
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, Trust, campaign_of
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.programs import MutantOn
from core.campaign.scheduler import Procedure
from core.campaign.trial import Brief, Problem, Replay, Run, TestId, Trial, Usual
from core.mutation.mutant import Mutant
from core.solidity.outline import Place
from core.support.grouping import grouped

_FIRST_WAVE_SECONDS = 0.01
_LOOP_SECONDS = 0.1
_WAVE_GROWTH = 4

Suspects = dict[TestId, str]  # tests whose result only a rebuild can settle, and what each did


class SwitchedTester:
    def __init__(
        self,
        switched: SwitchedMutants,
        baseline: Baseline,
        ranker: Ranker,
        confirmer: KillConfirmer,
        may_not_optimise: Container[Place],
        *,
        can_cap_gas: bool,
    ) -> None:
        """The optimiser rejects a mutant in `may_not_optimise` if it makes a constructor always revert."""
        self._switched = switched
        self._baseline = baseline
        self._ranker = ranker
        self._confirmer = confirmer
        self._can_cap_gas = can_cap_gas
        self._may_not_optimise = may_not_optimise
        # The suites whose set-up a trace has shown to have enough gas, with each mutant.
        self._traced_set_ups: dict[Mutant, set[TestId]] = {}

    def test(
        self,
        mutant: Mutant,
        program: MutantOn | None,
        tests: Sequence[Reach],
        postponed: Set[TestId],
        *,
        has_passed: bool,
    ) -> Procedure[Decision | NeedsCompiling | NeedsRebuild]:
        """The `postponed` tests get only a brief run, and do not count unless that leaves a doubt.

        `has_passed` says that the mutant has passed another test that reaches it.
        """
        trusted = [reach for reach in tests if reach.trust is not Trust.NONE]
        passes_only = {reach.test for reach in trusted if reach.trust is Trust.PASSES_ONLY}
        passed: list[TestId] = []
        suspects: Suspects = {}
        was_deployed, seconds = has_passed, _FIRST_WAVE_SECONDS
        waiting = [a for a in attempts(trusted) if a.is_brief or a.test not in postponed]
        if program and self._can_cap_gas and mutant.steers_loop and waiting and not has_passed:
            suspects = yield from self._looping(program, self._ranker.ranked(mutant, waiting)[0])
        while (
            program
            and not suspects
            and (waiting := [a for a in waiting if a.test not in self._baseline.flaky])
        ):
            waiting = self._ranker.ranked(mutant, waiting)
            if not self._ranker.can_share(waiting[0].test):
                seconds = max(seconds, STARTING_SECONDS)
            # A shared process goes on after a failure, and an endless loop costs each test seconds.
            may_loop = mutant.steers_loop and not (passed or has_passed)
            trial = self._wave(mutant, program, waiting[:1] if may_loop else waiting, seconds, was_deployed)
            run = yield trial
            if run.problem or not run.results:
                did = "timed out" if run.problem is Problem.TIMEOUT else "gave no result"
                suspects = dict.fromkeys(trial.tests, did)
                break
            is_brief = isinstance(trial.inputs, Brief)
            suspects = {test: "ran out of gas" for test, result in run.results.items() if result.short_of_gas}
            if trial.is_traced:
                was_deployed |= any(not run.results[test].failed_to_deploy for test in run.not_failed)
                suites = (test.whole_suite for test in run.not_failed if test not in suspects)
                self._traced_set_ups.setdefault(mutant, set()).update(suites)
            passed += () if is_brief else (test for test in run.not_failed if test not in suspects)
            if decision := (yield from self._kill_in(trial, run, passes_only, suspects)):
                is_in_doubt = isinstance(decision, Killed) and (
                    yield from self._failed_to_deploy(mutant, trial, decision)
                )
                return self._if_it_compiles(mutant, replace(decision, passed=passed), is_in_doubt)
            waiting = [a for a in waiting if a.test not in run.results or (is_brief and not a.is_brief)]
            suspects = {test: suspects[test] for test in self._baseline.usable(suspects)}
            seconds *= _WAVE_GROWTH
        counted = [reach for reach in tests if reach.test in suspects or reach.test not in postponed]
        return self._conclude(mutant, counted, passed, suspects, was_deployed)

    def _looping(self, program: MutantOn, best: Attempt) -> Procedure[Suspects]:
        """Only a rebuild can settle an endless loop, so find one cheaply. This run decides nothing else."""
        if not self._ranker.can_share(best.test) or best.test in self._baseline.flaky:
            return {}
        timeout = self._baseline.timeout
        run = yield Trial(program, [best.test], timeout, Brief(capped=True), expected_seconds=best.seconds)
        is_slow = run.fails(best.test) and run.results[best.test].seconds > _LOOP_SECONDS + 3 * best.seconds
        return {best.test: "seems to loop for ever"} if is_slow else {}

    def _wave(
        self, mutant: Mutant, program: MutantOn, ranked: Sequence[Attempt], seconds: float, has_deployed: bool
    ) -> Trial:
        """The best attempt, and as many more of its kind as fit in the time."""

        def kind(attempt: Attempt) -> object:
            is_traced = self._may_lack_gas(mutant, attempt.reach)
            return attempt.is_brief, attempt.reach.kind, is_traced, self._ranker.can_share(attempt.test)

        best = ranked[0]
        may_lack_gas = self._may_lack_gas(mutant, best.reach)
        may_not_deploy = mutant.declaration in self._may_not_optimise and not has_deployed
        alike = [attempt for attempt in ranked if kind(attempt) == kind(best)]
        # Each test's trace repeats the set-up's, so leave out those that another's trace can spare one.
        if may_not_deploy:
            alike = alike[:1]
        elif may_lack_gas:
            by_need = grouped(alike, lambda a: a.test.whole_suite if a.reach.limits_only_set_up else a.test)
            alike = [first for first, *_ in by_need.values()]
        total, campaigns = 0.0, set[TestId]()
        for attempt in alike:
            if not campaigns or total + attempt.seconds <= seconds:
                campaigns.add(campaign_of(attempt.test, attempt.reach.kind))
                total += attempt.seconds
        wave = [
            attempt.test for attempt in alike if campaign_of(attempt.test, attempt.reach.kind) in campaigns
        ]
        program = replace(program, traced=may_lack_gas or may_not_deploy)
        inputs = Brief() if best.is_brief else Usual()
        return Trial(program, wave, self._baseline.timeout, inputs, stop_early=True, expected_seconds=total)

    def _may_lack_gas(self, mutant: Mutant, reach: Reach) -> bool:
        is_known = reach.limits_only_set_up and reach.test.whole_suite in self._traced_set_ups.get(mutant, ())
        return reach.limits_gas and not is_known

    def _failed_to_deploy(self, mutant: Mutant, trial: Trial, kill: Killed) -> Procedure[bool]:
        """Whether a constructor that the optimiser could reject may have reverted."""
        if trial.is_traced or mutant.declaration not in self._may_not_optimise:
            return kill.result.failed_to_deploy
        assert isinstance(trial.program, MutantOn)
        inputs = Replay(kill.result.counterexample) if kill.result.counterexample else trial.inputs
        run = yield Trial(replace(trial.program, traced=True), [kill.test], trial.timeout, inputs)
        return not run.fails(kill.test) or run.results[kill.test].failed_to_deploy

    def _kill_in(
        self, trial: Trial, run: Run, passes_only: Container[TestId], suspects: Suspects
    ) -> Procedure[Killed | Aborted | None]:
        """Adds each failure that is no sure kill to `suspects`."""
        for test, result in self._baseline.failures(run):
            if test in suspects:
                continue
            if test not in passes_only and (
                kill := (yield from self._confirmer.confirm(trial, test, result))
            ):
                return kill
            suspects[test] = "failed, perhaps because of the switches,"
        return None

    def _conclude(
        self,
        mutant: Mutant,
        tests: Sequence[Reach],
        passed: Sequence[TestId],
        suspects: Suspects,
        was_deployed: bool,
    ) -> Decision | NeedsCompiling | NeedsRebuild:
        ranked = {attempt.test: attempt.reach for attempt in self._ranker.ranked(mutant, attempts(tests))}
        remaining = self._baseline.usable(ranked, passed)
        if not remaining and mutant not in self._switched.programs:
            return NeedsCompiling(self._switched.left_out[mutant], Cleared(passed))
        if not remaining:
            return self._if_it_compiles(mutant, Cleared(passed), not was_deployed)
        if mutant not in self._switched.programs:
            reason = self._switched.left_out[mutant]
        elif suspects:
            reason = next(f"{test} {did} on the switched build" for test, did in suspects.items())
        else:
            reason = f"{remaining[0]} {ranked[remaining[0]].why_untrusted}"
        return NeedsRebuild(reason, passed, remaining, list(suspects))

    def _if_it_compiles(
        self, mutant: Mutant, decision: Decision, may_never_deploy: bool
    ) -> Decision | NeedsCompiling:
        if may_never_deploy and mutant.declaration in self._may_not_optimise:
            return NeedsCompiling("the optimiser rejects a constructor that always reverts", decision)
        return decision
