"""A worker's copies of the project: one that is rebuilt for a mutant, and one that is switched."""

import json
import queue
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from core.campaign.sandbox.markers import Markers
from core.campaign.sandbox.pins import Pin, build_following
from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.tool import build_time_limit
from core.campaign.trial import Outcome, Problem, Result, Run, Trial
from core.mutation.schemata import switch
from core.solidity.source import Source
from integrations.hardhat.driver import Answer, Driver, DriverError, notes_in
from integrations.hardhat.external import ExternalNode
from integrations.hardhat.project import HardhatProject
from integrations.hardhat.request import Request, is_spoilt_by_pause

_CANARY_SELECTOR = "0xb55e4303"  # of switch.CANARY_TEST
_WARM_RUNS = 40  # then start afresh, as each run leaves some memory behind


class RebuiltCopies:
    """Runs each request in a copy that nobody else is using."""

    def __init__(self, project: HardhatProject, pins: Sequence[Pin]) -> None:
        self._project = project
        self._pins = pins
        self._node = ExternalNode(project)
        self._idle: queue.SimpleQueue[_RebuiltCopy] = queue.SimpleQueue()
        self._numbers = count()

    def test(self, mutated: Source | None, request: Request) -> Answer:
        try:
            copy = self._idle.get_nowait()
        except queue.Empty:
            top = self._project.scratch / f"rebuilt-{next(self._numbers)}"
            copy = _RebuiltCopy(self._project, self._pins, self._node, top)
        try:
            return copy.test(mutated, request)
        finally:
            self._idle.put(copy)


class _RebuiltCopy:
    def __init__(self, project: HardhatProject, pins: Sequence[Pin], node: ExternalNode, top: Path) -> None:
        self._project = project
        self._pins = pins
        self._node = node
        self.sandbox = project.clone(project.plain, top)

    def test(self, mutated: Source | None, request: Request) -> Answer:
        while is_spoilt_by_pause(answer := self._test_once(mutated, request)):
            pass
        return answer

    def _test_once(self, mutated: Source | None, request: Request) -> Answer:
        project = self._project
        try:
            if mutated:
                self.sandbox.write(project.root / mutated.path, mutated.text)
            with closing(project.start(self.sandbox, observes=not mutated)) as driver:
                if mutated:
                    self._build(driver)
                with self._node.turn(request):
                    return {**request.send(driver), "root": self.sandbox.at(project.root)}
        finally:
            self.sandbox.reset([Path("/")], project.plain)
            project.relocate(self.sandbox, project.plain)

    def _build(self, driver: Driver) -> None:
        def build() -> None:
            driver.ask("build", build_time_limit(self._project.build_seconds))

        if isinstance(pin := build_following(self._pins, self.sandbox, build), Pin):
            raise DriverError(Problem.PIN, pin.cannot_follow)


class SwitchedCopy:
    """One worker's copy of the switched build, with the Node process that runs in it."""

    def __init__(self, project: HardhatProject, pins: Sequence[Pin], built: Sandbox, top: Path) -> None:
        self._project = project
        self.sandbox = project.clone(built, top)
        # TypeChain's factories hold bytecode too, so look everywhere.
        files = self.sandbox.at(project.root).rglob("*")
        self._markers = Markers(
            self.sandbox, (f for f in files if f.suffix != ".sol" and "build-info" not in f.parts), pins
        )
        self._built = built
        self._driver: Driver | None = None
        self._earlier: list[int] = []
        self._needs_cold_start: set[str] = set()

    def test(self, runs: Sequence[tuple[int, Request]]) -> list[Answer]:
        """Run the same tests in each position of the switch.

        A warm process saves starting Hardhat. Its answers count only if no earlier run shows in them.
        """
        request = runs[0][1]
        key = json.dumps(request.files)
        if len(self._earlier) >= _WARM_RUNS:
            self._stop()
        answers, warm = [], []
        for index, run in enumerate(runs):
            if self._earlier and key in self._needs_cold_start:
                self._stop()
            warm += [index] if self._earlier else []
            answers.append(self._run(*run))
        failed_after = [answers[index]["tests"] for index in warm if answers[index]["failure"]]
        is_stale = any(answers[index]["isStale"] for index in warm)
        if is_stale or (failed_after and self._fails_anyway(max(failed_after) + 1, request)):
            self._needs_cold_start.add(key)
            return self.test(runs)
        return answers

    def canaries(self, trial: Trial, position: int) -> Run:
        self._markers.set_to(switch.Setting(position))
        results = {}
        for test in trial.tests:
            code = json.loads(self.sandbox.at(Path(test.file)).read_bytes())["deployedBytecode"]
            answer = self._started().ask("canary", code=code, selector=_CANARY_SELECTOR)
            outcome = Outcome.PASSED if answer["passed"] else Outcome.FAILED
            results[test] = Result(outcome, notes=notes_in(answer))
        return Run(results)

    def _fails_anyway(self, tests: int, request: Request) -> bool:
        """Whether this process fails within so many tests with no mutant on."""
        control = self._run(switch.OFF, Request(request.files, timeout=request.timeout, stop_after=tests))
        return bool(control["failure"] or control["isStale"])

    def _run(self, position: int, request: Request) -> Answer:
        while is_spoilt_by_pause(answer := self._run_once(position, request)):
            self._stop()
        return answer

    def _run_once(self, position: int, request: Request) -> Answer:
        self._markers.set_to(switch.Setting(position))
        can_be_reused = False
        try:
            stale = [earlier for earlier in self._earlier if earlier not in (position, switch.PROBE)]
            answer = replace(request, is_probing=position == switch.PROBE).send(self._started(), stale)
            self._earlier.append(position)
            # A test that timed out is still running.
            can_be_reused = answer["canBeReused"] and not (answer["failure"] or {}).get("timedOut")
            # Old code shows by its position, or, as zeros are everywhere, by its probes.
            is_stale = answer["isStale"] or (position != switch.PROBE and answer["notes"])
            return {**answer, "isStale": is_stale, "root": self.sandbox.at(self._project.root)}
        finally:
            if not can_be_reused:
                self._stop()
            self.sandbox.reset([Path("/")], self._built, leave=self._markers.files)

    def _started(self) -> Driver:
        self._driver = self._driver or self._project.start(self.sandbox, switched=True)
        return self._driver

    def _stop(self) -> None:
        if self._driver:
            self._driver.close()
        self._driver, self._earlier = None, []
