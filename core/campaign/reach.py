"""Proves the switched build, and learns which tests reach which code in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from core.campaign.baseline import Baseline, still_failing
from core.campaign.protocol import Footprint, Inputs, Outcome, Result, Run, Runner, TestId, Trial
from core.campaign.scheduler import Procedure, Scheduler
from core.errors import UnderstudyError
from core.grouping import grouped
from core.mutation import switch
from core.mutation.placement import Placement


class Trust(Enum):
    """How far a test's outcome on the switched build holds for the real mutant."""

    FULL = auto()
    PASSES_ONLY = auto()  # the probes' extra gas fails it, so the switches' might
    NONE = auto()  # it tells the switched build from the real one


@dataclass(frozen=True)
class Reach:
    test: TestId
    seconds: float
    inputs: Inputs
    trust: Trust
    probes: frozenset[int]
    is_complete: bool  # whether the probed run got to its end
    footprint: Footprint
    brief_seconds: float | None = None  # with only a few random inputs


def prove_switch(runner: Runner, scheduler: Scheduler) -> None:
    """The canary tests must pass with the switch off, fail with it on, and log their probe."""
    canaries = runner.canaries()
    runs = scheduler.run(Trial(position, canaries) for position in (switch.OFF, switch.CANARY, switch.PROBE))
    off, on, probed = ([run.results.get(test) for test in canaries] for run in runs)
    if not (
        canaries
        and all(result and result.outcome is Outcome.PASSED for result in off)
        and all(result and result.outcome is Outcome.FAILED for result in on)
        and all(result and result.probes == {switch.CANARY} for result in probed)
    ):
        log = next((run.log for run in runs if run.problem), "")
        raise UnderstudyError(
            f"switching mutants on has no effect with this test tool and these settings\n{log}".strip(),
            "Use --strategy rebuild, and please report this with the tool's version.",
        )


def learn(runner: Runner, scheduler: Scheduler, baseline: Baseline, placement: Placement) -> list[Reach]:
    routine_at = {probe: mutant.home.routine for mutant, probe in placement.probes.items()}

    def of_suite(tests: Sequence[TestId]) -> Procedure[list[Reach]]:
        # Brief is enough: reach is widened, and a fuzzer's kill is replayed with no mutant on.
        probed = yield Trial(switch.PROBE, tests, baseline.timeout, brief=True)
        quiet = yield Trial(switch.OFF, tests, baseline.timeout, brief=True)
        yield from _find_flaky(quiet, baseline)
        reaches = []
        for test in tests:
            plain, ran, probe = baseline.passed[test], _passed(quiet, test), _passed(probed, test)
            probes = probed.results[test].probes if test in probed.results else frozenset()
            footprint = runner.footprint(test, {routine_at[p] for p in probes if p in routine_at})
            trust = Trust.FULL if probe else Trust.PASSES_ONLY
            if footprint.measures_gas or not ran:
                trust = Trust.NONE
            brief = ran.seconds if ran and runner.heeds_brief and plain.inputs is not Inputs.FIXED else None
            reaches.append(
                Reach(test, plain.seconds, plain.inputs, trust, probes, bool(probe), footprint, brief)
            )
        return reaches

    relevant = [t for t in baseline.passed if not runner.footprint(t).files.isdisjoint(placement.sources)]
    suites = grouped(relevant, lambda test: (test.file, test.suite)).values()
    longest_first = sorted(suites, key=lambda tests: -sum(baseline.passed[test].seconds for test in tests))
    return [reach for reaches in scheduler.gather(map(of_suite, longest_first)) for reach in reaches]


def unlearned(runner: Runner, baseline: Baseline) -> list[Reach]:
    """For when there is no switched build to learn from."""
    return [
        Reach(test, result.seconds, result.inputs, Trust.NONE, frozenset(), False, runner.footprint(test))
        for test, result in baseline.passed.items()
    ]


def _passed(run: Run, test: TestId) -> Result | None:
    result = run.results.get(test)
    return result if result and result.outcome is Outcome.PASSED else None


def _find_flaky(run: Run, baseline: Baseline) -> Procedure[None]:
    """Of the tests that fail on the switched build, find those where the switches are not the cause."""
    failed = {test: result for test, result in run.results.items() if result.outcome is Outcome.FAILED}
    for test, result in failed.items():
        if result.counterexample:
            replayed = yield Trial(None, [test], baseline.timeout, counterexample=result.counterexample)
            if not _passed(replayed, test):
                baseline.flaky.add(test)
    unexplained = [test for test, result in failed.items() if not result.counterexample]
    baseline.flaky.update(set(unexplained) - set((yield from still_failing(switch.OFF, unexplained))))
