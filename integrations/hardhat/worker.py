"""Turns trials into requests to a copy of the project, and its answers into results."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from core.campaign.protocol import Outcome, Run, TestId, Trial
from core.mutation import switch
from core.solidity.source import Source
from integrations.hardhat import suites
from integrations.hardhat.copies import SwitchedCopy
from integrations.hardhat.dependencies import Dependencies, is_solidity
from integrations.hardhat.driver import Answer, DriverError
from integrations.hardhat.request import Request
from integrations.hardhat.units import Units


class Shared(Protocol):
    """What all workers use. It is complete once the plain build's tests are listed."""

    units: Units
    dependencies: Dependencies
    starting_seconds: float

    def rebuilt(self, mutated: Source | None, request: Request) -> Answer: ...


class HardhatWorker:
    def __init__(self, shared: Shared, switched: Callable[[], SwitchedCopy]) -> None:
        self._shared = shared
        self._switched = switched

    def run(self, trials: Sequence[Trial]) -> list[Run]:
        trial = trials[0]
        try:
            if len(trials) > 1:
                request = self._request(trial)
                answers = self._switched().test(
                    [(t.program, request) for t in trials if isinstance(t.program, int)]
                )
                return [self._conclude(trial, answer) for answer in answers]
            if trial.tests and trial.tests[0].suite == switch.CANARY_SUITE and isinstance(trial.program, int):
                return [self._switched().canaries(trial, trial.program)]
            parts = (replace(trial, tests=tests) for tests in _groups(trial, self._shared.units))
            runs = [self._conclude(part, self._answer(part)) for part in parts]
        except DriverError as error:
            return [Run(problem=error.problem, log=str(error))] * len(trials)
        results = {test: result for run in runs for test, result in run.results.items()}
        return [next((run for run in runs if run.problem), Run(results))]

    def _answer(self, trial: Trial) -> Answer:
        request = self._request(trial)
        if not isinstance(trial.program, int):
            # The baseline asks for each unit alone, which is a run that was made to find the units.
            is_baseline = trial.program is None and not (
                trial.stop_early or trial.reseed or trial.counterexample
            )
            if is_baseline and request.files:
                return self._shared.units.answers[trial.tests[0]]
            return self._shared.rebuilt(trial.program, request)
        if trial.program == switch.OFF and request.files and not trial.stop_early:
            # This trial decides whether the unit can be trusted on the switched build. One that puts a
            # bound on gas or code size cannot, even if the switches alone stay within the bound.
            runs = [(switch.OFF, replace(request, distort=direction)) for direction in ("high", "low")]
            return max(self._switched().test(runs), key=lambda answer: bool(answer["failure"]))
        return self._switched().test([(trial.program, request)])[0]

    def _request(self, trial: Trial) -> Request:
        solidity = [test for test in trial.tests if is_solidity(test)]
        # The time limit comes from the tests' own times, and a Solidity test's leaves out starting Hardhat.
        allowance = self._shared.starting_seconds if solidity else 0
        return Request(
            self._shared.units.of(trial.tests),
            solidity,
            trial.timeout and trial.timeout + allowance,
            trial.counterexample,
            # Hardhat always fixes the seed, so a test that fails with no mutant on is red, not flaky.
            reseed=0 if trial.program is None else trial.reseed,
            is_traced=trial.traced and isinstance(trial.program, int),
        )

    def _conclude(self, trial: Trial, answer: Answer) -> Run:
        is_switched = isinstance(trial.program, int)
        first = suites.conclude(
            answer, self._shared.dependencies, is_switched=is_switched, is_traced=trial.traced
        )
        units = [test for test in trial.tests if not is_solidity(test)]
        if first.problem or not units or any(r.outcome is Outcome.FAILED for r in first.results.values()):
            return first
        second = self._shared.units.conclude(units, answer, is_switched=is_switched)
        return second if second.problem else Run({**first.results, **second.results})


def _groups(trial: Trial, units: Units) -> list[Sequence[TestId]]:
    """The driver stops at a failure, so units whose results are all wanted run one by one.

    So do those with random inputs, since a replay must draw the same numbers.
    """
    alone = [t for t in trial.tests if not is_solidity(t) and (units.is_random(t) or not trial.stop_early)]
    together = [test for test in trial.tests if test not in alone]
    return [tests for tests in (together, *([test] for test in alone)) if tests] or [[]]
