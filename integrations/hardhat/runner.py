"""Hardhat, as the Runner of a campaign."""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import count

from core.campaign.programs import MutantOn, SwitchedBuild
from core.campaign.sandbox.pins import Pin
from core.campaign.trial import TestId, Trial
from core.mutation.schemata import switch
from integrations.hardhat.analysis import HardhatAnalysis
from integrations.hardhat.copies import RebuiltCopies, SwitchedCopy
from integrations.hardhat.project import HardhatProject
from integrations.hardhat.units import Units
from integrations.hardhat.worker import HardhatWorker


class HardhatRunner:
    batch_seconds = 60.0  # of whole runs; most end early
    has_brief_runs = False

    def __init__(
        self,
        project: HardhatProject,
        pins: Sequence[Pin],
        units: Units,
        analysis: HardhatAnalysis,
        rebuilt: RebuiltCopies,
    ) -> None:
        self._project = project
        self._pins = pins
        self._units = units
        self._analysis = analysis
        self._rebuilt = rebuilt
        self._numbers = count()

    def new_worker(self) -> HardhatWorker:
        # Starting Hardhat takes no longer than a build, which includes it.
        starting_seconds = self._project.build_seconds
        return HardhatWorker(self._units, self._analysis, self._rebuilt, cache(self._copy), starting_seconds)

    def canaries(self, build: SwitchedBuild) -> list[TestId]:
        files = build.sandbox.at(self._project.artifacts).rglob(f"{switch.CANARY_SUITE}_*.json")
        real = (build.sandbox.real(file) for file in files if ".dbg" not in file.suffixes)
        return [TestId(str(file), switch.CANARY_SUITE) for file in real]

    def sharing_key(self, trial: Trial) -> Hashable | None:
        """Mutants that follow each other in a warm process can share one check of that process."""
        program = trial.program
        if not (isinstance(program, MutantOn) and trial.stop_early):
            return None
        if any(self.why_alone(test, program.build) for test in trial.tests):
            return None
        return program.build, program.traced, frozenset(trial.tests)

    def why_alone(self, test: TestId, build: SwitchedBuild) -> str:
        if test not in self._units.answers:
            return "Hardhat starts afresh for each run of Solidity tests"
        if not self._units.answers[test]["canBeReused"]:
            return "it uses ES modules or a fork, which a Node process cannot undo"
        return "it draws random numbers, which a replay must repeat" if self._units.is_random(test) else ""

    def passes_in_place(self, tests: Sequence[TestId]) -> bool | None:
        return None  # JavaScript can write anywhere

    def _copy(self, build: SwitchedBuild) -> SwitchedCopy:
        top = self._project.scratch / f"worker-{next(self._numbers)}"
        return SwitchedCopy(self._project, self._pins, build.sandbox, top)
