"""One campaign, stage by stage."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import Protocol

from core.campaign import reach
from core.campaign.baseline import Baseline, take_baseline
from core.campaign.judge import RebuildJudge, SwitchJudge
from core.campaign.protocol import Runner, TestId, Trial
from core.campaign.scheduler import Procedure, Scheduler
from core.campaign.selection import Selector
from core.campaign.store import Evidence, Store
from core.campaign.switching import build_switched
from core.campaign.timing import Timing
from core.campaign.verdict import UNDETECTED, Findings, Status, Verdict
from core.campaign.verification import Recheck, recheck
from core.mutation import switch
from core.mutation.equivalence import Prover
from core.mutation.mutant import Mutant
from core.mutation.placement import Placement
from core.solidity.observations import Observation
from core.support.workers import threads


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
    matrix: bool = False
    deadline: float | None = None  # on the monotonic clock
    redact: Callable[[str], str] = str


# Gives the mutants, each Pending or Ignored.
Choose = Callable[[], dict[Mutant, Verdict]]


class Campaign:
    def __init__(self, runner: Runner, store: Store, options: Options, listener: Listener) -> None:
        self.findings = Findings()
        self._runner = runner
        self._store = store
        self._options = options
        self._listener = listener
        self._scheduler = Scheduler(runner, options.jobs)
        self._timing = Timing(self.findings.seconds, options.jobs)
        self._stage = self._timing.stage
        self._placement = Placement()
        self._baseline: Baseline
        self._has_mutants = False
        self._judge = cache(self._choose_judge)
        self._fingerprint = cache(runner.fingerprint)
        self._evidence = cache(self._gather_evidence)

    def run(self, choose: Choose, *, needs_build: bool) -> None:
        if self._store.recall_suite(self.findings):
            self.recall(choose)
            if not (needs_build or self.findings.pending):
                return
        self.prepare(choose)
        self.judge(self.findings.pending)

    def recall(self, choose: Choose) -> None:
        """Make the mutants, with the verdicts that are stored for this very project."""
        if self._has_mutants:
            return
        with self._stage("generation"):
            verdicts = choose()
        for mutant in (mutant for mutant, verdict in verdicts.items() if verdict.status is Status.PENDING):
            if (stored := self._store.recall_unchanged(mutant)) and stored.killer not in self.findings.flaky:
                verdicts[mutant] = stored
        self.findings.verdicts, self._has_mutants = verdicts, True

    def prepare(self, choose: Choose) -> None:
        self._listener.note("Building, and running the tests with no mutant on")
        # The plain build and its tests need nothing from the mutants, so the two go side by side.
        with self._stage("preparing"), threads(2) as pool:
            for finished in as_completed(
                [pool.submit(self._take_baseline), pool.submit(self._place, choose)]
            ):
                finished.result()
        self._store.remember_suite(self.findings)

    def judge(self, mutants: Sequence[Mutant]) -> None:
        cleared = {}
        for mutant in mutants:
            known = self._store.recall(mutant, self.evidence(mutant), needs_every_killer=self._options.matrix)
            if pin := next((pin for pin in self._runner.pins() if pin.blocks(mutant.source.path)), None):
                self._record(mutant, Verdict(Status.IGNORED, reason=pin.cannot_follow))
            elif known.verdict:
                self._record(mutant, known.verdict)
            else:
                cleared[mutant] = known.cleared
        if not cleared:
            return
        judge, judged = self._judge(), set()

        def one(mutant: Mutant, show: Callable[[int], None]) -> Procedure[None]:
            method = judge.judge_by_every_test if self._options.matrix else judge.judge
            judging = self._timing.judging(method(mutant, cleared.get(mutant, frozenset())))
            self._record(mutant, (yield from judging))
            judged.add(mutant)
            show(min(len(judged), len(cleared)))

        with self._stage("testing mutants"), self._listener.progress("Testing mutants", len(cleared)) as show:
            due = spread_out(list(cleared))
            while due:
                self._scheduler.gather((one(mutant, show) for mutant in due), self._options.deadline)
                due = self.findings.retract_flaky_kills()
        self._store.remember_suite(self.findings)

    def verify(self, mutants: Sequence[Mutant]) -> list[Recheck]:
        judge = RebuildJudge(self._runner, self._baseline)
        verdicts, rechecks = self.findings.verdicts, []

        def one(mutant: Mutant, show: Callable[[int], None]) -> Procedure[None]:
            result = yield from recheck(judge, mutant, verdicts[mutant], self._placement.numbers.get(mutant))
            rechecks.append(result)
            if not result.agrees or (result.by_luck and result.fast.status in UNDETECTED):
                self._record(mutant, result.rebuilt)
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
            proofs = zip(survivors, pool.map(prover.is_equivalent, survivors), strict=True)
            for done, (mutant, is_equivalent) in enumerate(proofs, 1):
                if is_equivalent:
                    reason = "Equivalent: the optimised bytecode is the same."
                    verdicts[mutant] = replace(verdicts[mutant], status=Status.IGNORED, reason=reason)
                show(done)

    def _take_baseline(self) -> None:
        with self._stage("plain build"):
            suites = self._runner.build()
        with self._stage("plain tests"):
            self._baseline = take_baseline(self._runner, self._scheduler, suites, self._options.timeout)
        for pin in (pin for pin in self._runner.pins() if pin.can_follow):
            self._listener.note(f"{pin}; it is updated for each mutant")
        self._baseline.flaky.update(self.findings.flaky)
        self.findings.tests = sorted({*self._baseline.results, *self._baseline.flaky})
        self.findings.flaky = self._baseline.flaky

    def _place(self, choose: Choose) -> None:
        self.recall(choose)
        if self._options.strategy is Strategy.SWITCH:
            with self._stage("switched build"):
                self._placement = build_switched(self._runner, self.findings.pending, self._listener.note)

    def _choose_judge(self) -> RebuildJudge:
        if self._options.strategy is Strategy.REBUILD:
            return RebuildJudge(self._runner, self._baseline)
        with self._stage("learning reach"):
            if self._placement.sources:
                reach.prove_switch(self._runner, self._scheduler)
                reaches = reach.learn(self._runner, self._scheduler, self._baseline, self._placement)
            else:
                reaches = reach.unlearned(self._runner, self._baseline)
        reading_bits = self._runner.call_graph().observing(Observation.READS_ADDRESS_BITS)
        selector = Selector(reaches, self._placement.probes, self._can_share, reading_bits)
        return SwitchJudge(self._runner, self._baseline, selector, self._placement.numbers)

    def _can_share(self, test: TestId) -> bool:
        trial = Trial(switch.FIRST_NUMBER, [test], stop_early=True)
        return bool(self._placement.sources) and self._runner.sharing_key(trial) is not None

    def evidence(self, mutant: Mutant) -> Evidence:
        return self._evidence(mutant.source.path, frozenset(self._baseline.flaky))

    def _gather_evidence(self, path: str, flaky: frozenset[TestId]) -> Evidence:
        footprints = {
            test: self._runner.footprint(test) for test in self._baseline.results if test not in flaky
        }
        loading = [test for test, footprint in footprints.items() if path in footprint.files]
        return Evidence(
            {test: self._fingerprint(test) for test in loading},
            frozenset(test for test in loading if footprints[test].reads_surroundings),
        )

    def _record(self, mutant: Mutant, verdict: Verdict) -> None:
        verdict = self.findings.verdicts[mutant] = verdict.redacted(self._options.redact)
        self._store.remember(mutant, verdict, self.evidence(mutant))


def spread_out(mutants: Sequence[Mutant]) -> list[Mutant]:
    """One mutant of each line, in no order, then a second of each.

    What killed one is tried first on the next, and a campaign cut short has covered the code evenly.
    """
    taken: Counter[str] = Counter()

    def turn(mutant: Mutant) -> int:
        taken[mutant.place] += 1
        return taken[mutant.place]

    return sorted(sorted(mutants, key=lambda mutant: mutant.id), key=turn)
