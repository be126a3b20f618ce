"""A worker's copies of the project: one that is rebuilt for a mutant, and one that is switched."""

import json
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from core.campaign.markers import Markers
from core.campaign.protocol import Outcome, Result, Run, Trial, build_time_limit
from core.campaign.workspace import Mirror
from core.mutation import switch
from core.solidity.source import Source
from integrations.hardhat.driver import Driver
from integrations.hardhat.project import HardhatProject
from integrations.hardhat.units import Answer, Files

_CANARY_SELECTOR = "0xb55e4303"  # of switch.CANARY_TEST
_WARM_RUNS = 40  # then start afresh, as each run leaves some memory behind


def _test(
    driver: Driver, files: Files, timeout: float | None, earlier: Sequence[int] = (), stop_after: int = 0
) -> Answer:
    started = time.monotonic()
    positions = [f"{position:064x}" for position in earlier]
    answer: Answer = driver.ask(
        "test", timeout, files=files, earlierPositions=positions, stopAfter=stop_after
    )
    return {**answer, "seconds": time.monotonic() - started}


class RebuiltCopy:
    def __init__(self, project: HardhatProject, top: Path) -> None:
        self._project = project
        self.mirror = project.clone(project.plain, top)

    def test(self, mutated: Source | None, files: Files, timeout: float | None) -> Answer:
        project = self._project
        try:
            if mutated:
                self.mirror.write(project.root / mutated.path, mutated.text)
            with closing(project.start(self.mirror)) as driver:
                if mutated:
                    driver.ask("build", build_time_limit(project.build_seconds))
                return {**_test(driver, files, timeout), "shortOfGas": False}
        finally:
            self.mirror.reset([Path("/")], project.plain)
            project.relocate(self.mirror, project.plain)


class SwitchedCopy:
    def __init__(self, project: HardhatProject, built: Mirror, top: Path) -> None:
        self._project = project
        self._built = built
        self.mirror = project.clone(built, top)
        # TypeChain's factories hold bytecode too, so look everywhere.
        files = self.mirror.at(project.root).rglob("*")
        self._markers = Markers(
            self.mirror, (f for f in files if f.suffix != ".sol" and "build-info" not in f.parts), []
        )
        self._driver: Driver | None = None
        self._earlier: list[int] = []
        self._needs_cold_start: set[str] = set()

    def test(self, positions: Sequence[int], files: Files, timeout: float | None) -> list[Answer]:
        """A warm process saves starting Hardhat. Its answers count only if no earlier run shows in them."""
        key = json.dumps(files)
        if len(self._earlier) >= _WARM_RUNS:
            self._stop()
        answers, warm = [], []
        for index, position in enumerate(positions):
            if self._earlier and key in self._needs_cold_start:
                self._stop()
            warm += [index] if self._earlier else []
            answers.append(self._run(position, files, timeout))
        failed_after = [answers[index]["tests"] for index in warm if answers[index]["failure"]]
        is_stale = any(answers[index]["isStale"] for index in warm)
        if is_stale or (failed_after and self._fails_anyway(max(failed_after) + 1, files, timeout)):
            self._needs_cold_start.add(key)
            return self.test(positions, files, timeout)
        return answers

    def canaries(self, trial: Trial, position: int) -> Run:
        self._markers.set_to(position)
        results = {}
        for test in trial.tests:
            code = json.loads(self.mirror.at(Path(test.file)).read_bytes())["deployedBytecode"]
            answer = self._started().ask("canary", code=code, selector=_CANARY_SELECTOR)
            outcome = Outcome.PASSED if answer["passed"] else Outcome.FAILED
            results[test] = Result(outcome, probes=frozenset(answer["probes"]))
        return Run(results)

    def _fails_anyway(self, tests: int, files: Files, timeout: float | None) -> bool:
        """Whether this process fails within so many tests with no mutant on."""
        control = self._run(switch.OFF, files, timeout, stop_after=tests)
        return bool(control["failure"] or control["isStale"])

    def _run(self, position: int, files: Files, timeout: float | None, stop_after: int = 0) -> Answer:
        self._markers.set_to(position)
        can_be_reused = False
        try:
            stale = [earlier for earlier in self._earlier if earlier not in (position, switch.PROBE)]
            answer = _test(self._started(), files, timeout, stale, stop_after)
            self._earlier.append(position)
            can_be_reused = answer["canBeReused"]
            # Old code shows by its position, or, as zeros are everywhere, by its probes.
            return {**answer, "isStale": answer["isStale"] or (position != switch.PROBE and answer["probes"])}
        finally:
            if not can_be_reused:
                self._stop()
            self.mirror.reset([Path("/")], self._built, leave=self._markers.files)

    def _started(self) -> Driver:
        self._driver = self._driver or self._project.start(self.mirror, switched=True)
        return self._driver

    def _stop(self) -> None:
        if self._driver:
            self._driver.close()
        self._driver, self._earlier = None, []
