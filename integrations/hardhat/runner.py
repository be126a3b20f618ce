"""Hardhat, as the Runner of a campaign."""

import queue
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from functools import cache
from itertools import count

from core.campaign.baseline import no_tests
from core.campaign.pins import Pin
from core.campaign.protocol import Footprint, TestId, Trial
from core.mutation import switch
from core.mutation.equivalence import Users, users_of
from core.solidity.outline import Place
from core.solidity.solc import Diagnostic, diagnostics_in
from core.solidity.source import Source
from core.support.errors import BaselineError
from integrations.hardhat.artifacts import pins_in, read_artifacts
from integrations.hardhat.copies import RebuiltCopy, SwitchedCopy
from integrations.hardhat.dependencies import Dependencies
from integrations.hardhat.driver import Answer, DriverError
from integrations.hardhat.external import ExternalNode
from integrations.hardhat.project import HardhatProject
from integrations.hardhat.request import Request
from integrations.hardhat.units import Units, find_units
from integrations.hardhat.worker import HardhatWorker


class HardhatRunner:
    batch_seconds = 60.0  # of whole runs; most end early
    heeds_brief = False

    def __init__(self, project: HardhatProject, mutated: Collection[str], jobs: int) -> None:
        self._project = project
        self.units: Units
        self.dependencies: Dependencies
        self._switched = project.clone(project.plain, project.scratch / "switched")
        self.call_graph = cache(project.read_call_graph)
        self.starting_seconds = project.build_seconds  # at most
        self._mutated = mutated
        self._jobs = jobs
        self._placed: Sequence[str] = ()
        self._numbers = count()
        self._idle_copies: queue.SimpleQueue[RebuiltCopy] = queue.SimpleQueue()
        self._node = ExternalNode(project)
        self._artifacts = read_artifacts(project)
        self._pins = pins_in(project, self._artifacts, mutated)

    def sources(self) -> Iterable[Source]:
        return map(self._project.read, self._project.imports)

    def build(self) -> list[TestId]:
        project = self._project
        try:
            self.units = find_units(
                project.test_files,
                lambda files: self.rebuilt(None, Request(files)),
                self._jobs,
                can_watch=not project.uses_external_node,
            )
        except DriverError as error:
            raise BaselineError(
                f"the unmutated project does not run its tests:\n{error}", "Fix that first."
            ) from None
        if not (self.units.files or project.suite_files):
            raise no_tests()
        self.dependencies = Dependencies(
            project, self.call_graph(), self.units, self._artifacts, self._mutated
        )
        return [*self.units.files, *(TestId(file, "") for file in project.suite_files)]

    def pins(self) -> Sequence[Pin]:
        return self._pins

    def passes_in_place(self, tests: Sequence[TestId]) -> bool | None:
        return None  # JavaScript can write anywhere

    def build_switched(self, sources: Sequence[Source], *, alone: bool = False) -> list[Diagnostic]:
        project = self._project
        for source in (*map(project.read, self._placed), *sources):
            self._switched.write(project.root / source.path, source.text)
        self._placed = [source.path for source in sources]
        with closing(project.start(self._switched)) as driver:
            try:
                driver.ask("build", varying=[switch.MARKER, *(pin.digits for pin in self._pins)])
            except DriverError as error:
                placed = {source.path: source for source in sources}
                return diagnostics_in(str(error), lambda unit: placed.get(unit.removeprefix("./")))
        return []

    def canaries(self) -> list[TestId]:
        files = self._switched.at(self._project.artifacts).rglob(f"{switch.CANARY_SUITE}_*.json")
        real = (self._switched.real(file) for file in files if ".dbg" not in file.suffixes)
        return [TestId(str(file), switch.CANARY_SUITE) for file in real]

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> Footprint:
        return self.dependencies.footprint(test, seen)

    def fingerprint(self, test: TestId) -> str | None:
        return self.dependencies.fingerprint(test)

    def sharing_key(self, trial: Trial) -> tuple[frozenset[TestId], bool] | None:
        """Mutants that follow each other in a warm process can share one check of that process."""
        is_mutant = isinstance(trial.program, int) and switch.FIRST_NUMBER <= trial.program < switch.OFF
        answers = self.units.answers
        can_be_warm = all(test in answers and answers[test]["canBeReused"] for test in trial.tests)
        is_random = any(map(self.units.is_random, trial.tests))
        can_share = is_mutant and can_be_warm and trial.stop_early and not is_random
        return (frozenset(trial.tests), trial.traced) if can_share else None

    def users_of(self, path: str) -> Users:
        return users_of(path, self._project.imports, set(self._project.suite_files), self._project.target)

    def new_worker(self) -> HardhatWorker:
        top = self._project.scratch / f"worker-{next(self._numbers)}"
        switched = cache(lambda: SwitchedCopy(self._project, self._pins, self._switched, top))
        return HardhatWorker(self, switched)

    def rebuilt(self, mutated: Source | None, request: Request) -> Answer:
        """Run tests in a copy that nobody else is using."""
        try:
            copy = self._idle_copies.get_nowait()
        except queue.Empty:
            top = self._project.scratch / f"rebuilt-{next(self._numbers)}"
            copy = RebuiltCopy(self._project, self._pins, self._node, top)
        try:
            return copy.test(mutated, request)
        finally:
            self._idle_copies.put(copy)
