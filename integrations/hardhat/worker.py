"""Turns trials into requests to a copy of the project, and its answers into results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from core.campaign.programs import NoMutantOn, Original, Rebuilt, Switched, SwitchedBuild
from core.campaign.trial import Outcome, Reseeded, Run, TestId, Trial, Usual
from core.mutation.schemata import switch
from integrations.hardhat import suites
from integrations.hardhat.analysis import HardhatAnalysis, is_solidity
from integrations.hardhat.copies import RebuiltCopies, SwitchedCopy
from integrations.hardhat.driver import Answer, DriverError
from integrations.hardhat.request import Request
from integrations.hardhat.units import Units


@dataclass(frozen=True)
class HardhatWorker:
    units: Units
    analysis: HardhatAnalysis
    rebuilt: RebuiltCopies  # shared by all workers
    switched: Callable[[SwitchedBuild], SwitchedCopy]  # this worker's own copy of a build
    starting_seconds: float

    def run(self, trials: Sequence[Trial]) -> list[Run]:
        trial, program = trials[0], trials[0].program
        try:
            if isinstance(program, Switched) and len(trials) > 1:
                request = self._request(trial)
                runs = [(t.program.position, request) for t in trials if isinstance(t.program, Switched)]
                return [self._conclude(trial, answer) for answer in self.switched(program.build).test(runs)]
            if isinstance(program, Switched) and trial.tests and trial.tests[0].suite == switch.CANARY_SUITE:
                return [self.switched(program.build).canaries(trial, program.position)]
            parts = (replace(trial, tests=tests) for tests in self._groups(trial))
            of_parts = [self._conclude(part, self._answer(part)) for part in parts]
        except DriverError as error:
            return [Run(problem=error.problem, log=str(error))] * len(trials)
        results = {test: result for run in of_parts for test, result in run.results.items()}
        return [next((run for run in of_parts if run.problem), Run(results))]

    def _groups(self, trial: Trial) -> list[Sequence[TestId]]:
        """The driver stops at a failure, so units whose results are all wanted run one by one.

        So do those with random inputs, since a replay must draw the same numbers.
        """
        units = (test for test in trial.tests if not is_solidity(test))
        alone = [unit for unit in units if self.units.is_random(unit) or not trial.stop_early]
        together = [test for test in trial.tests if test not in alone]
        return [tests for tests in (together, *([unit] for unit in alone)) if tests] or [[]]

    def _answer(self, trial: Trial) -> Answer:
        request, program = self._request(trial), trial.program
        wants_every_result = bool(request.files) and not trial.stop_early
        match program:
            case Original() if wants_every_result and isinstance(trial.inputs, Usual):
                # The baseline asks for each unit alone, which is a run that was made to find the units.
                return self.units.answers[trial.tests[0]]
            case Original():
                return self.rebuilt.test(None, request)
            case Rebuilt(source):
                return self.rebuilt.test(source, request)
            case NoMutantOn(build, variant=0) if wants_every_result:
                # This trial decides whether the unit can be trusted on the switched build. One that puts a
                # bound on gas or code size cannot, even if the switches alone stay within the bound.
                runs = [(program.position, replace(request, distort=way)) for way in ("high", "low")]
                return max(self.switched(build).test(runs), key=lambda answer: bool(answer["failure"]))
            case _:
                return self.switched(program.build).test([(program.position, request)])[0]

    def _request(self, trial: Trial) -> Request:
        solidity = [test for test in trial.tests if is_solidity(test)]
        # The time limit comes from the tests' own times, and a Solidity test's leaves out starting Hardhat.
        allowance = self.starting_seconds if solidity else 0
        reseed = trial.inputs.offset if isinstance(trial.inputs, Reseeded) else 0
        return Request(
            self.units.of(trial.tests),
            solidity,
            trial.timeout and trial.timeout + allowance,
            trial.counterexample,
            # Hardhat always fixes the seed, so a test that fails with no mutant on is red, not flaky.
            reseed=0 if isinstance(trial.program, Original) else reseed,
            is_traced=trial.is_traced,
        )

    def _conclude(self, trial: Trial, answer: Answer) -> Run:
        is_switched = isinstance(trial.program, Switched)
        first = suites.conclude(answer, self.analysis, is_switched=is_switched, is_traced=trial.is_traced)
        units = [test for test in trial.tests if not is_solidity(test)]
        if first.problem or not units or any(r.outcome is Outcome.FAILED for r in first.results.values()):
            return first
        second = self.units.conclude(units, answer, is_switched=is_switched)
        return second if second.problem else Run({**first.results, **second.results})
