"""Executors do a campaign's heavy work, on this machine or on others. The stages cannot tell which."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor as Pool
from concurrent.futures import Future, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from core.campaign.options import Listener, Options, Strategy
from core.campaign.preparation.baseline import Baseline, take_baseline
from core.campaign.preparation.switching import SwitchedMutants, build_switched
from core.campaign.prepared import PreparedProject
from core.campaign.sandbox.pins import Pin
from core.campaign.scheduler import Scheduler
from core.campaign.storage.evidence import Evidence
from core.campaign.timing import Timing
from core.campaign.tool import Builder, PlainBuild
from core.campaign.trial import TestId
from core.campaign.verdict import Results, Status, Verdict
from core.mutation.mutant import Mutant
from core.support.workers import threads


@dataclass(frozen=True)
class DryRun:
    """What the stages need to know from building the project and running its tests with no mutant on."""

    tests: Sequence[TestId]
    pins: Sequence[Pin]
    evidence: Mapping[str, Evidence]  # for each file that has a pending or an earlier mutant
    passed: Mapping[TestId, str | None]  # with the fingerprint of each


@dataclass(frozen=True)
class Work[Answer]:
    """Some mutants, each with its verdict so far, and where to send the answer for each."""

    mutants: Mapping[Mutant, Verdict]  # in the order to start them
    done: Callable[[Mutant, Answer], None]  # never called by two threads at once
    deadline: float | None = None  # on the monotonic clock; what is unfinished by then gets no answer


# A task and its answers may be pickled, so it has to be a module's own function.
type Task[Answer] = Callable[[PreparedProject, Work[Answer]], None]


class Executor(Protocol):
    @property
    def flaky(self) -> frozenset[TestId]:
        """The tests found flaky so far."""

    def start(self, results: Results) -> None:
        """Begin in the background whatever does not depend on the mutants."""

    def prepare(self, results: Results) -> DryRun:
        """Build the project for these mutants, and run its tests with none on."""

    def run[Answer](self, task: Task[Answer], work: Work[Answer]) -> None:
        """Apply the task to all of the work, at once or in parts."""


@contextmanager
def local_executor(
    builder: Builder, options: Options, timing: Timing, listener: Listener
) -> Iterator[LocalExecutor]:
    with threads(2) as pool:  # for the plain build and the switched one, side by side
        yield LocalExecutor(builder, options, timing, listener, pool)


class LocalExecutor:
    """Builds on this machine, and runs each task on all of its work at once."""

    def __init__(
        self, builder: Builder, options: Options, timing: Timing, listener: Listener, pool: Pool
    ) -> None:
        self._builder = builder
        self._options = options
        self._timing = timing
        self._listener = listener
        self._pool = pool
        self._started_at = 0.0
        self._plain: Future[tuple[PlainBuild, Scheduler, Baseline]] | None = None
        self._project: PreparedProject | None = None

    @property
    def project(self) -> PreparedProject:
        assert self._project, "prepare() comes first"
        return self._project

    @property
    def flaky(self) -> frozenset[TestId]:
        return frozenset(self.project.baseline.flaky)

    def start(self, results: Results) -> None:
        self._plain_in_background(results)

    def prepare(self, results: Results) -> DryRun:
        # Judged ones too, so that the sources equal those of an earlier build that the tool has kept.
        mutants = [m for m, verdict in results.verdicts.items() if verdict.status is not Status.IGNORED]
        mutants = [mutant for mutant in mutants if not mutant.is_patch]
        plain, switched = (
            self._plain_in_background(results),
            self._pool.submit(self._switch, mutants if results.pending else []),
        )
        for finished in as_completed([plain, switched]):  # type: ignore[var-annotated, arg-type]
            finished.result()  # the first failure ends the other build
        self._timing.add("preparing", time.monotonic() - self._started_at)
        self._project = project = PreparedProject(
            self._builder, *plain.result(), switched.result(), self._options, self._timing
        )
        project.baseline.flaky.update(results.flaky)
        return DryRun(
            sorted({*project.fingerprints, *project.baseline.flaky}),
            project.plain.pins,
            {
                path: project.evidence_for(path)
                for path in {m.source.path for m in (*results.pending, *results.earlier)}
            },
            project.fingerprints,
        )

    def run[Answer](self, task: Task[Answer], work: Work[Answer]) -> None:
        task(self.project, work)

    def _plain_in_background(self, results: Results) -> Future[tuple[PlainBuild, Scheduler, Baseline]]:
        if not self._plain:
            self._listener.note("Building, and running the tests with no mutant on")
            self._started_at = time.monotonic()
            self._plain = self._pool.submit(self._build_and_test, results)
        return self._plain

    def _build_and_test(self, results: Results) -> tuple[PlainBuild, Scheduler, Baseline]:
        with self._timing.stage("plain build"):
            plain = self._builder.build_plain()
        with self._timing.stage("plain tests"):
            scheduler = Scheduler(plain.runner, self._options.jobs)
            baseline = take_baseline(plain, scheduler, self._options.timeout, results.passed_before)
            return plain, scheduler, baseline

    def _switch(self, mutants: Sequence[Mutant]) -> SwitchedMutants:
        if self._options.strategy is Strategy.REBUILD:
            return SwitchedMutants()
        with self._timing.stage("switched build"):
            return build_switched(self._builder, mutants, self._listener.note)
