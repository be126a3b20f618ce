"""Runs tests on the switched build, in waves: the cheapest likely killers first, then ever more."""

from collections.abc import Container, Sequence
from dataclasses import replace

from core.campaign.judging.confirmation import KillConfirmer
from core.campaign.judging.decisions import Aborted, Cleared, Decision, Killed, NeedsCompiling, NeedsRebuild
from core.campaign.judging.ranking import STARTING_SECONDS, Attempt, Ranker, attempts
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, Trust, campaign_of
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.scheduler import Procedure
from core.campaign.trial import Brief, Problem, Run, TestId, Trial, Usual
from core.mutation.mutant import Mutant
from core.solidity.outline import Place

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

    def test(
        self, mutant: Mutant, tests: Sequence[Reach], *, has_passed: bool
    ) -> Procedure[Decision | NeedsCompiling | NeedsRebuild]:
        """`has_passed` says that the mutant has passed another test that reaches it."""
        trusted = [r for r in tests if r.trust is not Trust.NONE and mutant in self._switched.programs]
        passes_only = {reach.test for reach in trusted if reach.trust is Trust.PASSES_ONLY}
        passed: list[TestId] = []
        suspects: Suspects = {}
        was_deployed = has_passed
        waiting, seconds = list(attempts(trusted)), _FIRST_WAVE_SECONDS
        if self._can_cap_gas and mutant.steers_loop and waiting:
            suspects = yield from self._looping(mutant, self._ranker.ranked(mutant, waiting)[0])
        while not suspects and (waiting := [a for a in waiting if a.test not in self._baseline.flaky]):
            waiting = self._ranker.ranked(mutant, waiting)
            if not self._ranker.can_share(waiting[0].test):
                seconds = max(seconds, STARTING_SECONDS)
            # A shared process goes on after a failure, and an endless loop costs each test seconds.
            trial = self._wave(mutant, waiting[:1] if mutant.steers_loop and not passed else waiting, seconds)
            run = yield trial
            if run.problem or not run.results:
                did = "timed out" if run.problem is Problem.TIMEOUT else "gave no result"
                suspects = dict.fromkeys(trial.tests, did)
                break
            is_brief = isinstance(trial.inputs, Brief)
            suspects = {test: "ran out of gas" for test, result in run.results.items() if result.short_of_gas}
            was_deployed |= any(not run.results[test].failed_to_deploy for test in run.not_failed)
            passed += () if is_brief else (test for test in run.not_failed if test not in suspects)
            if decision := (yield from self._kill_in(trial, run, passes_only, suspects)):
                is_in_doubt = isinstance(decision, Killed) and decision.result.failed_to_deploy
                return self._if_it_compiles(mutant, replace(decision, passed=passed), is_in_doubt)
            waiting = [a for a in waiting if a.test not in run.results or (is_brief and not a.is_brief)]
            suspects = {test: suspects[test] for test in self._baseline.usable(suspects)}
            seconds *= _WAVE_GROWTH
        return self._conclude(mutant, tests, passed, suspects, was_deployed)

    def _looping(self, mutant: Mutant, best: Attempt) -> Procedure[Suspects]:
        """Only a rebuild can settle an endless loop, so find one cheaply. This run decides nothing else."""
        if not self._ranker.can_share(best.test) or best.test in self._baseline.flaky:
            return {}
        program, timeout = self._switched.programs[mutant], self._baseline.timeout
        run = yield Trial(program, [best.test], timeout, Brief(capped=True), expected_seconds=best.seconds)
        is_slow = run.fails(best.test) and run.results[best.test].seconds > _LOOP_SECONDS + 3 * best.seconds
        return {best.test: "seems to loop for ever"} if is_slow else {}

    def _wave(self, mutant: Mutant, ranked: Sequence[Attempt], seconds: float) -> Trial:
        """The best attempt, and as many more of its kind as fit in the time."""

        def kind(attempt: Attempt) -> object:
            reach = attempt.reach
            return attempt.is_brief, reach.kind, reach.limits_gas, self._ranker.can_share(attempt.test)

        best = ranked[0]
        total, campaigns = 0.0, set[TestId]()
        alike = [attempt for attempt in ranked if kind(attempt) == kind(best)]
        for attempt in alike:
            if not campaigns or total + attempt.seconds <= seconds:
                campaigns.add(campaign_of(attempt.test, attempt.reach.kind))
                total += attempt.seconds
        wave = [
            attempt.test for attempt in alike if campaign_of(attempt.test, attempt.reach.kind) in campaigns
        ]
        traced = best.reach.limits_gas or mutant.declaration in self._may_not_optimise
        program = replace(self._switched.programs[mutant], traced=traced)
        inputs = Brief() if best.is_brief else Usual()
        return Trial(program, wave, self._baseline.timeout, inputs, stop_early=True, expected_seconds=total)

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
