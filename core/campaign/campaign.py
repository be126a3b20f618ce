"""One campaign, stage by stage."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

from core.campaign import reach
from core.campaign.baseline import Baseline, take_baseline
from core.campaign.judge import RebuildJudge, SwitchJudge
from core.campaign.protocol import Runner
from core.campaign.scheduler import Procedure, Scheduler
from core.campaign.selection import Selector
from core.campaign.switching import build_switched
from core.campaign.verdict import UNDETECTED, Findings, Status, Verdict
from core.campaign.verification import Recheck, recheck
from core.mutation.equivalence import Prover
from core.mutation.mutant import Mutant
from core.mutation.placement import Placement
from core.process import threads


class Strategy(StrEnum):
    SWITCH = "switch"
    REBUILD = "rebuild"


class Listener(Protocol):
    def note(self, message: str) -> None: ...

    def progress(self, label: str, total: int) -> AbstractContextManager[Callable[[int], None]]: ...


@dataclass(frozen=True)
class Options:
    strategy: Strategy
    jobs: int
    timeout: float | None


class Campaign:
    def __init__(self, runner: Runner, options: Options, listener: Listener) -> None:
        self.findings = Findings()
        self._runner = runner
        self._options = options
        self._listener = listener
        self._scheduler = Scheduler(runner, options.jobs)
        self._placement = Placement()
        self._baseline: Baseline

    def run(self, generate: Callable[[], Sequence[Mutant]]) -> None:
        # The plain build and its tests need nothing from the mutants, so the two go side by side.
        with self._stage("preparing"), threads(2) as pool:
            plain, switched = pool.submit(self._take_baseline), pool.submit(self._make_mutants, generate)
            for finished in as_completed([plain, switched]):
                finished.result()
        with self._stage("learning reach"):
            judge = self._choose_judge()
        with self._stage("testing mutants"):
            self._judge_all(judge)

    def verify(self, mutants: Sequence[Mutant]) -> list[Recheck]:
        judge = RebuildJudge(self._runner, self._baseline)
        verdicts, rechecks = self.findings.verdicts, []

        def one(mutant: Mutant, show: Callable[[int], None]) -> Procedure[None]:
            result = yield from recheck(judge, mutant, verdicts[mutant], self._placement.numbers.get(mutant))
            rechecks.append(result)
            if not result.agrees or (result.by_luck and result.fast.status in UNDETECTED):
                verdicts[mutant] = result.rebuilt
            show(len(rechecks))

        with self._stage("verifying"), self._listener.progress("Verifying", len(mutants)) as show:
            self._scheduler.gather(one(mutant, show) for mutant in mutants)
        return rechecks

    def ignore_equivalents(self, prover: Prover) -> None:
        verdicts = self.findings.verdicts
        survivors = [mutant for mutant, verdict in verdicts.items() if verdict.status in UNDETECTED]
        with (
            self._stage("proving equivalents"),
            self._listener.progress("Comparing bytecode", len(survivors)) as show,
            threads(self._options.jobs) as pool,
        ):
            for done, (mutant, same) in enumerate(
                zip(survivors, pool.map(prover.is_equivalent, survivors), strict=True), 1
            ):
                if same:
                    reason = "Equivalent: the optimised bytecode is the same."
                    verdicts[mutant] = replace(verdicts[mutant], status=Status.IGNORED, reason=reason)
                show(done)

    def _take_baseline(self) -> None:
        with self._stage("plain build"):
            suites = self._runner.build()
        with self._stage("plain tests"):
            self._baseline = take_baseline(self._scheduler, suites, self._options.timeout)
        self.findings.tests = sorted({*self._baseline.passed, *self._baseline.flaky})
        self.findings.flaky = self._baseline.flaky

    def _make_mutants(self, generate: Callable[[], Sequence[Mutant]]) -> None:
        with self._stage("generation"):
            mutants = generate()
        self.findings.verdicts = dict.fromkeys(mutants, Verdict(Status.PENDING))
        if self._options.strategy is Strategy.SWITCH:
            with self._stage("switched build"):
                self._placement = build_switched(self._runner, mutants, self._listener.note)

    def _choose_judge(self) -> RebuildJudge:
        if self._options.strategy is Strategy.REBUILD:
            return RebuildJudge(self._runner, self._baseline)
        if self._placement.numbers:
            reach.prove_switch(self._runner, self._scheduler)
            reaches = reach.learn(self._runner, self._scheduler, self._baseline, self._placement)
        else:
            reaches = reach.unlearned(self._runner, self._baseline)
        selector = Selector(reaches, self._placement.probes)
        return SwitchJudge(self._runner, self._baseline, selector, self._placement.numbers)

    def _judge_all(self, judge: RebuildJudge) -> None:
        verdicts = self.findings.verdicts
        judged = set()

        def one(mutant: Mutant, show: Callable[[int], None]) -> Procedure[None]:
            verdicts[mutant] = yield from judge.judge(mutant)
            judged.add(mutant)
            show(len(judged))

        with self._listener.progress("Testing mutants", len(verdicts)) as show:
            due = _neighbours_apart(list(verdicts))
            while due:
                self._scheduler.gather(one(mutant, show) for mutant in due)
                # A test found flaky on the way loses the kills that it had made.
                due = [
                    mutant for mutant, verdict in verdicts.items() if verdict.killer in self._baseline.flaky
                ]

    @contextmanager
    def _stage(self, name: str) -> Iterator[None]:
        started = time.monotonic()
        yield
        self.findings.seconds[name] = time.monotonic() - started


def _neighbours_apart(mutants: Sequence[Mutant]) -> list[Mutant]:
    """One mutant of each line, then a second of each: what killed the first is tried first on the next."""
    taken: Counter[str] = Counter()

    def turn(mutant: Mutant) -> int:
        taken[mutant.place] += 1
        return taken[mutant.place]

    return sorted(mutants, key=turn)
