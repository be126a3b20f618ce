"""Hardhat, as the Runner of a campaign."""

import queue
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

from core.campaign.baseline import no_tests
from core.campaign.contents import digest, environment
from core.campaign.pins import Pin
from core.campaign.protocol import Footprint, Run, TestId, Trial
from core.errors import BaselineError
from core.mutation import switch
from core.mutation.equivalence import Users, users_of
from core.solidity.outline import Place
from core.solidity.solc import Diagnostic, diagnostics_in
from core.solidity.source import Source
from integrations.campaign.footprints import Footprints, TestSettings
from integrations.campaign.sources import is_test_path
from integrations.hardhat.copies import RebuiltCopy, SwitchedCopy
from integrations.hardhat.driver import DriverError
from integrations.hardhat.project import HardhatProject
from integrations.hardhat.units import Answer, Files, Units, find_units

# The network prints no probes while it estimates gas, and random inputs show only a sample.
_HIDES_REACH = re.compile(r"estimateGas|estimateContractGas|Math\.random|fast-check|[rR]andomBytes")
_USES_OUTSIDE = re.compile(r"child_process|\bfetch\(|jsonRpcUrl")


class HardhatRunner:
    batch_seconds = 60.0  # of whole runs; most end early
    heeds_brief = False

    def __init__(self, project: HardhatProject, mutated: Collection[str], jobs: int) -> None:
        self.project = project
        self.units: Units
        self.switched = project.clone(project.plain, project.scratch / "switched")
        self._jobs = jobs
        self._mutated: Sequence[str] = ()
        self._numbers = count()
        self._idle_copies: queue.SimpleQueue[RebuiltCopy] = queue.SimpleQueue()
        self._suite_files = set(project.test_files.get("solidity", ()))
        self.call_graph = cache(project.read_call_graph)
        self._footprints = cache(
            lambda: Footprints(
                self.call_graph(), project.imports, mutated, self._is_test_code, TestSettings(project.forks)
            )
        )
        self._of_any_caller = cache(lambda: self._footprints().of_any_caller())
        self._text = cache(self._read)

    def sources(self) -> Iterable[Source]:
        return map(self.project.read, self.project.imports)

    def build(self) -> list[TestId]:
        try:
            self.units = find_units(
                self.project.test_files, lambda files: self.rebuilt(None, files, None)[0], self._jobs
            )
        except DriverError as error:
            raise BaselineError(
                f"the unmutated project does not run its tests:\n{error}", "Fix that first."
            ) from None
        if not self.units.files:
            raise no_tests()
        return list(self.units.files)

    def pins(self) -> Sequence[Pin]:
        return []

    def passes_in_place(self, tests: Sequence[TestId]) -> bool | None:
        return None  # JavaScript can write anywhere

    def build_switched(self, sources: Sequence[Source], *, alone: bool = False) -> list[Diagnostic]:
        project = self.project
        for source in (*map(project.read, self._mutated), *sources):
            self.switched.write(project.root / source.path, source.text)
        self._mutated = [source.path for source in sources]
        with closing(project.start(self.switched)) as driver:
            try:
                driver.ask("build", switched=True)
            except DriverError as error:
                placed = {source.path: source for source in sources}
                return diagnostics_in(str(error), lambda unit: placed.get(unit.removeprefix("./")))
        return []

    def canaries(self) -> list[TestId]:
        files = self.switched.at(self.project.artifacts).rglob(f"{switch.CANARY_SUITE}_*.json")
        real = ("/" / file.relative_to(self.switched.top) for file in files if ".dbg" not in file.suffixes)
        return [TestId(str(file), switch.CANARY_SUITE) for file in real]

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> Footprint:
        if test.suite == "solidity":
            return self._footprints().of_file(test.file)
        uses_outside = self.project.forks or self.mentions(test, _USES_OUTSIDE)
        return replace(self._of_any_caller(), uses_outside=uses_outside, is_sample=uses_outside)

    def fingerprint(self, test: TestId) -> str | None:
        if self.footprint(test).uses_outside:
            return None
        # Everything counts but the other units' files, unless this one may import them.
        others = (name for unit, names in self.units.files.items() if unit != test for name in names)
        unrelated = {name for name in others if f"/{Path(name).stem}" not in self._text(test)}
        return digest(self.project.contents.of(lambda name: name not in unrelated), environment())

    def sharing_key(self, trial: Trial) -> frozenset[TestId] | None:
        """Mutants that follow each other in a warm process can share one check of that process."""
        is_mutant = isinstance(trial.program, int) and switch.FIRST_NUMBER <= trial.program < switch.OFF
        can_be_warm = all(self.units.stays_warm[test] for test in trial.tests if is_mutant)
        return frozenset(trial.tests) if is_mutant and can_be_warm and trial.stop_early else None

    def users_of(self, path: str) -> Users:
        return users_of(path, self.project.imports, self._suite_files, self.project.target)

    def new_worker(self) -> "HardhatWorker":
        return HardhatWorker(self, self.project.scratch / f"worker-{next(self._numbers)}")

    def rebuilt(self, mutated: Source | None, files: Files, timeout: float | None) -> tuple[Answer, Path]:
        """Run tests in a copy that nobody else is using. Also returns its root."""
        try:
            copy = self._idle_copies.get_nowait()
        except queue.Empty:
            copy = RebuiltCopy(self.project, self.project.scratch / f"rebuilt-{next(self._numbers)}")
        try:
            return copy.test(mutated, files, timeout), copy.mirror.at(self.project.root)
        finally:
            self._idle_copies.put(copy)

    def mentions(self, unit: TestId, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self._text(unit)))

    def _read(self, unit: TestId) -> str:
        files = (self.project.plain.at(self.project.root / name) for name in self.units.files[unit])
        return "\n".join(file.read_text(errors="replace") for file in files)

    def _is_test_code(self, name: str) -> bool:
        return name in self._suite_files or is_test_path(name)


class HardhatWorker:
    def __init__(self, runner: HardhatRunner, folder: Path) -> None:
        self._runner = runner
        self._switched = cache(lambda: SwitchedCopy(runner.project, runner.switched, folder))

    def run(self, trials: Sequence[Trial]) -> list[Run]:
        trial = trials[0]
        try:
            if not trial.tests:
                return [Run()]
            if len(trials) > 1:
                return self._switched_runs(trials, trial.tests)
            if trial.tests[0].suite == switch.CANARY_SUITE and isinstance(trial.program, int):
                return [self._switched().canaries(trial, trial.program)]
            # The driver stops at a failure, so units whose results are all wanted run one by one.
            groups = [trial.tests] if trial.stop_early else [[test] for test in trial.tests]
            runs = [self._run(trial, tests) for tests in groups]
        except DriverError as error:
            return [Run(problem=error.problem, log=str(error))] * len(trials)
        results = {test: result for run in runs for test, result in run.results.items()}
        return [next((run for run in runs if run.problem), Run(results))]

    def _run(self, trial: Trial, tests: Sequence[TestId]) -> Run:
        runner, units = self._runner, self._runner.units
        if isinstance(trial.program, int):
            return self._switched_runs([trial], tests)[0]
        if trial.program is None and (first := units.answers.pop(tests[0], None)):
            is_random = first["isRandom"] or runner.mentions(tests[0], _HIDES_REACH)
            return units.conclude(tests, {**first, "isRandom": is_random}, runner.project.root)
        return units.conclude(tests, *runner.rebuilt(trial.program, units.of(tests), trial.timeout))

    def _switched_runs(self, trials: Sequence[Trial], tests: Sequence[TestId]) -> list[Run]:
        units, copy = self._runner.units, self._switched()
        positions = [trial.program for trial in trials if isinstance(trial.program, int)]
        answers = copy.test(positions, units.of(tests), trials[0].timeout)
        return [
            units.conclude(tests, answer, copy.mirror.at(self._runner.project.root)) for answer in answers
        ]
