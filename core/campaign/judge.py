"""Reaches a verdict on one mutant: on the switched build where that is faithful, else on a rebuild."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from core.campaign.baseline import Baseline
from core.campaign.protocol import Outcome, Problem, Result, Run, Runner, TestId, Trial
from core.campaign.reach import Reach, Trust
from core.campaign.scheduler import Procedure
from core.campaign.selection import STARTING_SECONDS, Attempt, Plan, Selector, attempts
from core.campaign.verdict import Status, Verdict
from core.mutation import switch
from core.mutation.mutant import Mutant

_FIRST_WAVE_SECONDS = 0.01
_WAVE_GROWTH = 4
_FIRST_KILL_CONTROLS = 4  # runs with no mutant on, when a test that could be flaky first kills
_OTHER_SEEDS = 2
_STATUS_OF = {
    Problem.TIMEOUT: Status.TIMEOUT,
    Problem.COMPILER: Status.COMPILE_ERROR,
    Problem.TOOLING: Status.RUNTIME_ERROR,
}


class RebuildJudge:
    """The reference: edit one copy, build it, run every test."""

    def __init__(self, runner: Runner, baseline: Baseline) -> None:
        self._runner = runner
        self._baseline = baseline
        self._controlled: set[TestId] = set()

    def judge(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        """Tests in `cleared` need not run."""
        return self._on_rebuild(mutant, self._usable(self._baseline.results, cleared))

    def judge_by_every_test(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        first = verdict = yield from self.judge(mutant, cleared)
        killers: list[TestId] = []
        while verdict.killer:
            killers.append(verdict.killer)
            cleared = {*cleared, *verdict.tests_run, *killers}
            verdict = yield from self.judge(mutant, cleared)
        return replace(first, other_killers=killers[1:], failed_test="", reached_by=verdict.reached_by)

    def _on_rebuild(
        self, mutant: Mutant, tests: Sequence[TestId], *, lean: bool = False
    ) -> Procedure[Verdict]:
        source = mutant.mutated()
        done: list[TestId] = []
        while remaining := self._usable(tests, done):
            trial = Trial(source, remaining, self._baseline.timeout, stop_early=True, lean=lean)
            run = yield from _retrying(trial)
            if run.problem:
                return _verdict_on(run.problem, run.log)
            done += _not_failed(run)
            for test, result in self._failures(run):
                if kill := (yield from self._cause(trial, test, result)):
                    return replace(kill, tests_run=done, rebuilt=True)
        return Verdict(Status.SURVIVED, tests_run=done, rebuilt=True)

    def _usable(self, tests: Iterable[TestId], done: Iterable[TestId] = ()) -> list[TestId]:
        unusable = self._baseline.flaky.union(done)
        return [test for test in tests if test not in unusable]

    def _cause(self, trial: Trial, test: TestId, result: Result) -> Procedure[Verdict | None]:
        """The kill, if the mutant is what failed the test and not chance."""
        again = replace(trial, tests=[test], expected_seconds=0, counterexample=result.counterexample)
        unmutated = switch.OFF if isinstance(trial.program, int) else None
        footprint = self._runner.footprint(test)
        uses_outside = footprint.uses_outside
        checks = []
        if result.counterexample or uses_outside:
            control = replace(again, program=unmutated, lean=False)
            repeats = _FIRST_KILL_CONTROLS if uses_outside and test not in self._controlled else 1
            checks += [(control, False)] * repeats
        if uses_outside:
            self._controlled.add(test)
            checks.append((again, True))
        for check, must_fail in checks:
            run = yield from _retrying(check)
            if run.problem:
                return Verdict(Status.RUNTIME_ERROR, log=run.log)
            if (run.results[test].outcome is Outcome.FAILED) != must_fail:
                # An input that the mutant computed may fail anywhere, yet it never arises without it.
                if (
                    footprint.has_fixtures
                    and not uses_outside
                    and (yield from _fails_with_any_seed(trial, test))
                ):
                    break
                if unmutated is None or uses_outside:  # otherwise the switches may be the cause
                    self._baseline.flaky.add(test)
                return None
        return Verdict(Status.KILLED, test, result.reason, result.counterexample, result.failed_test)

    def _failures(self, run: Run) -> Iterator[tuple[TestId, Result]]:
        for test, result in run.results.items():
            if result.outcome is Outcome.FAILED and test not in self._baseline.flaky:
                yield test, result


class SwitchJudge(RebuildJudge):
    def __init__(
        self, runner: Runner, baseline: Baseline, selector: Selector, numbers: dict[Mutant, int]
    ) -> None:
        super().__init__(runner, baseline)
        self._selector = selector
        self._numbers = numbers
        self._may_not_optimise = runner.call_graph().run_by_constructors_with_immutables()

    def judge(self, mutant: Mutant, cleared: Collection[TestId] = ()) -> Procedure[Verdict]:
        plan = self._selector.plan(mutant)
        if cleared:
            plan = replace(plan, tests=[reach for reach in plan.tests if reach.test not in cleared])
        switchable = [r for r in plan.tests if r.trust is not Trust.NONE and mutant in self._numbers]
        verdict, suspects = yield from self._on_switched(mutant, switchable)
        if verdict.status is Status.SURVIVED:
            rebuilt = yield from self._settle(mutant, plan, verdict.tests_run, suspects)
            verdict = replace(rebuilt, tests_run=[*verdict.tests_run, *rebuilt.tests_run])
        if verdict.killer:
            self._selector.remember_kill(mutant, verdict.killer)
        if verdict.status is not Status.SURVIVED:
            return verdict
        status = Status.SURVIVED if plan.reached_by else Status.NO_COVERAGE
        return replace(verdict, status=status, reached_by=plan.reached_by)

    def _settle(
        self, mutant: Mutant, plan: Plan, done: Sequence[TestId], suspects: Sequence[TestId]
    ) -> Procedure[Verdict]:
        """Rebuild for the tests that the switched build could not answer for, if there are any."""
        ranked = self._selector.ranked(mutant, attempts(plan.tests))
        unsettled = self._usable(dict.fromkeys(attempt.test for attempt in ranked), done)
        if not unsettled:
            # With no test to run, it still has to compile. Most show that by being in the switched build.
            is_proved = mutant in self._numbers and (done or mutant.declaration not in self._may_not_optimise)
            run = Run() if is_proved else (yield from _retrying(Trial(mutant.mutated(), [], lean=True)))
            return _verdict_on(run.problem, run.log) if run.problem else Verdict(Status.SURVIVED)
        # Building only the likeliest killers is much quicker than building all that import the file.
        first = yield from self._on_rebuild(mutant, self._lean(plan.tests, suspects or unsettled), lean=True)
        if first.status not in (Status.SURVIVED, Status.COMPILE_ERROR, Status.RUNTIME_ERROR):
            return first
        rest = yield from self._on_rebuild(mutant, self._usable(unsettled, first.tests_run))
        return replace(rest, tests_run=[*first.tests_run, *rest.tests_run])

    def _on_switched(self, mutant: Mutant, tests: Sequence[Reach]) -> Procedure[tuple[Verdict, list[TestId]]]:
        """Also returns the tests that may have killed it, for a rebuild to settle."""
        done: list[TestId] = []
        suspects: list[TestId] = []
        seconds = _FIRST_WAVE_SECONDS
        waiting = list(attempts(tests))
        shaky = {reach.test for reach in tests if reach.trust is Trust.PASSES_ONLY}
        may_not_optimise = mutant.declaration in self._may_not_optimise
        while not suspects and (waiting := [a for a in waiting if a.test not in self._baseline.flaky]):
            waiting = self._selector.ranked(mutant, waiting)
            if not self._selector.can_share(waiting[0].test):
                seconds = max(seconds, STARTING_SECONDS)
            trial = self._wave(self._numbers[mutant], waiting, seconds)
            run = yield replace(trial, traced=True) if may_not_optimise else trial
            if run.problem or not run.results:
                return Verdict(Status.SURVIVED, tests_run=done), list(trial.tests)
            suspects = [
                test
                for test, result in run.results.items()
                if result.short_of_gas or (may_not_optimise and result.failed_to_deploy)
            ]
            done += () if trial.brief else (test for test in _not_failed(run) if test not in suspects)
            for test, result in self._failures(run):
                if test not in suspects:
                    if test not in shaky and (kill := (yield from self._cause(trial, test, result))):
                        return replace(kill, tests_run=done), []
                    suspects.append(test)
            waiting = [a for a in waiting if a.test not in run.results or (trial.brief and not a.is_brief)]
            suspects = self._usable(suspects)
            seconds *= _WAVE_GROWTH
        return Verdict(Status.SURVIVED, tests_run=done), suspects

    def _wave(self, number: int, ranked: Sequence[Attempt], seconds: float) -> Trial:
        """The best attempt, and as many more of its kind as fit in the time."""

        def kind(attempt: Attempt) -> object:
            reach = attempt.reach
            return attempt.is_brief, reach.inputs, reach.limits_gas, self._selector.can_share(attempt.test)

        best = ranked[0]
        wave, total = [best.test], best.seconds
        for attempt in ranked[1:]:
            if total + attempt.seconds <= seconds and kind(attempt) == kind(best):
                wave.append(attempt.test)
                total += attempt.seconds
        timeout, traced = self._baseline.timeout, best.reach.limits_gas
        return Trial(number, wave, timeout, total, stop_early=True, brief=best.is_brief, traced=traced)

    @staticmethod
    def _lean(reaches: Sequence[Reach], ranked: Sequence[TestId]) -> list[TestId]:
        # Removing its neighbours could change how a test is optimised, which some can tell.
        robust = {reach.test for reach in reaches if reach.trust is Trust.FULL}
        candidates = [test for test in ranked if test in robust]
        return [test for test in candidates if test.file == candidates[0].file][:8]


def _verdict_on(problem: Problem, log: str) -> Verdict:
    if problem is Problem.PIN:
        return Verdict(Status.IGNORED, reason=log, rebuilt=True)
    return Verdict(_STATUS_OF[problem], rebuilt=True, log=log)


def _not_failed(run: Run) -> list[TestId]:
    return [test for test, result in run.results.items() if result.outcome is not Outcome.FAILED]


def _fails_with_any_seed(trial: Trial, test: TestId) -> Procedure[bool]:
    for reseed in range(1, _OTHER_SEEDS + 1):
        run = yield from _retrying(replace(trial, tests=[test], brief=False, reseed=reseed))
        if test not in run.results or run.results[test].outcome is not Outcome.FAILED:
            return False
    return True


def _retrying(trial: Trial) -> Procedure[Run]:
    run = yield trial
    if run.problem is Problem.TOOLING:
        run = yield trial
    return run
