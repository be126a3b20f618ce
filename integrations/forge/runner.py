"""forge, as the Runner of a campaign."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from core.campaign.programs import Original, Probing, Switched, SwitchedBuild, Watching
from core.campaign.trial import Inputs, Replay, Run, TestId, TestKind, Trial
from integrations.forge.built_project import BuiltProject
from integrations.forge.in_place import passes_in_place
from integrations.forge.rebuilt import RebuiltCopy
from integrations.forge.switched import SwitchedCopy
from integrations.forge.switched_output import SwitchedOutput


class SharingKey(NamedTuple):
    """What trials in one forge process must have in common."""

    build: SwitchedBuild
    is_watching: bool
    traced: bool
    inputs: Inputs


class ForgeRunner:
    batch_seconds = 4.0
    has_brief_runs = True

    def __init__(self, plain: BuiltProject) -> None:
        self._plain = plain
        self._worker_numbers = count()
        self._outputs: dict[SwitchedBuild, SwitchedOutput] = {}
        self._reading_output = threading.Lock()
        self._why_alone = cache(self._find_why_alone)

    def new_worker(self) -> ForgeWorker:
        folder = self._plain.project.scratch / f"worker-{next(self._worker_numbers)}"
        return ForgeWorker(self._plain, self._output_of, self.sharing_key, folder)

    def canaries(self, build: SwitchedBuild) -> list[TestId]:
        return self._output_of(build).canaries

    def sharing_key(self, trial: Trial) -> SharingKey | None:
        program = trial.program
        if not isinstance(program, Switched) or isinstance(program, Probing):
            return None
        if any(self._why_alone(test, program.build) for test in trial.tests):
            return None
        # Each trial's counterexample is saved under its own twin's name, so those need not agree.
        inputs = Replay("") if isinstance(trial.inputs, Replay) else trial.inputs
        return SharingKey(program.build, isinstance(program, Watching), program.traced, inputs)

    def why_alone(self, test: TestId, build: SwitchedBuild) -> str:
        return self._why_alone(test, build)

    def passes_in_place(self, tests: Sequence[TestId]) -> bool | None:
        return passes_in_place(self._plain, tests)

    def _find_why_alone(self, test: TestId, build: SwitchedBuild) -> str:
        """To share, a twin must be able to set every switch that its test runs, and leave no trace."""
        analysis = self._plain.analysis
        if test not in analysis.first_results:
            return "it is not one of the project's tests"
        footprint, output = analysis.footprint(test), self._output_of(build)
        reasons = {
            "forge might not recognise this invariant test's targets": (
                analysis.first_results[test].kind is TestKind.INVARIANT and not output.is_recognisable
            ),
            "it may write files or run programs": analysis.may_write(test),
            "it loads artifacts": footprint.loads_artifacts,
            "it uses files, the clock, a fork or a variable that tests set": footprint.uses_outside,
            "it links a library that has mutants": not output.can_switch_libraries(test.whole_suite),
        }
        return next((reason for reason, applies in reasons.items() if applies), "")

    def _output_of(self, build: SwitchedBuild) -> SwitchedOutput:
        with self._reading_output:
            if build not in self._outputs:
                self._outputs[build] = SwitchedOutput(self._plain, build)
            return self._outputs[build]


class ForgeWorker:
    """Makes each copy when a trial first needs it."""

    def __init__(
        self,
        plain: BuiltProject,
        output_of: Callable[[SwitchedBuild], SwitchedOutput],
        sharing_key: Callable[[Trial], SharingKey | None],
        folder: Path,
    ) -> None:
        numbers = count()
        self._sharing_key = sharing_key
        # Two, so that a run of the original does not cost the mutant's build.
        self._rebuilt = cache(lambda name: RebuiltCopy(plain, folder / name))
        self._switched = cache(
            lambda build: SwitchedCopy(plain, output_of(build), folder / str(next(numbers)))
        )

    def run(self, trials: Sequence[Trial]) -> list[Run]:
        first = trials[0]
        if not isinstance(first.program, Switched):
            return [self._rebuilt("plain" if isinstance(first.program, Original) else "rebuilt").run(first)]
        return self._switched(first.program.build).run(trials, shared=self._sharing_key(first) is not None)
