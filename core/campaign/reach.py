"""Proves the switched build, and learns which tests reach which code in it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from core.campaign.baseline import Baseline, still_failing
from core.campaign.protocol import Footprint, Inputs, Outcome, Result, Run, Runner, TestId, Trial
from core.campaign.scheduler import Procedure, Scheduler
from core.mutation import switch
from core.mutation.placement import Placement
from core.support.errors import UnderstudyError
from core.support.grouping import grouped

_OTHER_HASHES = 6
_WATCH_SLOWDOWN = 3
_LEAST_WATCH_SECONDS = 0.4  # keeps batches small: each probe in one slows the look-up of the others


class Trust(Enum):
    """How far a test's outcome on the switched build holds for the real mutant."""

    FULL = auto()
    PASSES_ONLY = auto()  # the probes' extra gas fails it, so the switches' might
    NONE = auto()  # it can tell the switched build from the real one


@dataclass(frozen=True)
class Reach:
    test: TestId
    seconds: float
    inputs: Inputs
    trust: Trust
    footprint: Footprint
    probes: frozenset[int] = frozenset()
    is_complete: bool = False  # whether the probed run took the test's usual path to its end
    is_sample: bool = True  # whether another run could reach more
    sees_unreached_code: bool = True  # by its gas, its size or its hash
    limits_gas: bool = False  # it may run switches with a fixed amount of gas, so its runs are traced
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
    """Runs each test on the switched build with no mutant on: with the probes, and without."""
    switched = {mutant.declaration for mutant in (*placement.probes, *placement.numbers)}
    place_of = {probe: mutant.declaration for mutant, probe in placement.probes.items()}
    tests = [t for t in baseline.results if not runner.footprint(t).files.isdisjoint(placement.sources)]
    tests.sort(key=lambda test: -baseline.results[test].seconds)
    limiting = {test for test in tests if runner.footprint(test).gas_limited & switched}

    def trials(position: int, chosen: Iterable[TestId], *, brief: bool) -> Iterator[Trial]:
        for group in grouped(chosen, lambda test: (test.file, test.suite, test in limiting)).values():
            yield Trial(position, group, baseline.timeout, brief=brief, traced=group[0] in limiting)

    logging = [test for test in tests if baseline.results[test].has_all_logs]
    others = [test for test in tests if not baseline.results[test].has_all_logs]
    watching = _watching(runner, scheduler, baseline, others, limiting)
    probed = _results(scheduler.run([*watching, *trials(switch.PROBE, logging, brief=False)]))
    # Brief is enough here, because a fuzzer's kill is replayed with no mutant on.
    quiet_runs = scheduler.run(trials(switch.OFF, tests, brief=True))
    scheduler.gather(_find_flaky(run, baseline) for run in quiet_runs)
    quiet = _results(quiet_runs)
    # Every position gives the code another hash. A test that passes with only some needs the real one.
    hashing = [test for test in tests if runner.footprint(test).hashes_code]
    positions = (switch.OFF - step for step in range(1, _OTHER_HASHES + 1))
    rehashed = scheduler.run(trial for at in positions for trial in trials(at, hashing, brief=True))
    unsteady = {
        t for run in rehashed for t, r in run.results.items() if not _is_usual(r, baseline.results[t])
    }

    def reach_of(test: TestId) -> Reach:
        plain = baseline.results[test]
        probes = probed[test].probes if test in probed else frozenset()
        footprint = runner.footprint(test, {place_of[probe] for probe in probes if probe in place_of})
        is_faithful = _is_usual(quiet.get(test), plain) and test not in unsteady and not footprint.measures
        ran_with_probes = _is_usual(probed.get(test), plain) and not probed[test].short_of_gas
        # A trace shows only one of a fuzzer's runs.
        is_random = plain.inputs is not Inputs.FIXED
        hides_shortage = is_random and bool(footprint.gas_limited_after_set_up & switched)
        trust = Trust.FULL if ran_with_probes else Trust.PASSES_ONLY
        if not is_faithful or hides_shortage or quiet[test].short_of_gas:
            trust = Trust.NONE
        # On a fork, forge denies cheatcodes to some contracts, and WATCH needs them.
        may_lose_probes = hides_shortage or (footprint.uses_network and not plain.has_all_logs)
        is_skipped = plain.outcome is Outcome.SKIPPED
        return Reach(
            test,
            plain.seconds,
            plain.inputs,
            trust,
            footprint,
            probes,
            is_complete=ran_with_probes and (is_skipped or not may_lose_probes),
            is_sample=(is_random or footprint.is_sample) and not is_skipped,
            sees_unreached_code=not is_faithful,
            limits_gas=test in limiting,
            brief_seconds=quiet[test].seconds if is_faithful and is_random and runner.heeds_brief else None,
        )

    return [reach_of(test) for test in sorted(tests)]


def unlearned(runner: Runner, baseline: Baseline) -> list[Reach]:
    """For when there is no switched build to learn from."""
    return [
        Reach(test, result.seconds, result.inputs, Trust.NONE, runner.footprint(test))
        for test, result in baseline.results.items()
    ]


def _watching(
    runner: Runner,
    scheduler: Scheduler,
    baseline: Baseline,
    tests: Sequence[TestId],
    limiting: Container[TestId],
) -> list[Trial]:
    """A trial at full length for each test; or none, if the canary shows that watching does not work."""
    canary = runner.canaries()[0]
    results = scheduler.run([Trial(switch.WATCH, [canary])])[0].results if tests else {}
    if canary not in results or results[canary].probes != {switch.CANARY}:
        return []
    plain = baseline.results
    # A suite's skipped tests reach little but its set-up, so they go together.
    groups = grouped(tests, lambda test: test.whole_suite if plain[test].outcome is Outcome.SKIPPED else test)
    return [
        Trial(
            switch.WATCH,
            group,
            baseline.timeout,
            max(_LEAST_WATCH_SECONDS, _WATCH_SLOWDOWN * plain[group[0]].seconds),
            traced=any(test in limiting and plain[test].inputs is Inputs.FIXED for test in group),
        )
        for group in groups.values()
    ]


def _results(runs: Iterable[Run]) -> dict[TestId, Result]:
    return {test: result for run in runs for test, result in run.results.items()}


def _is_usual(result: Result | None, plain: Result) -> bool:
    return result is not None and result.outcome is plain.outcome


def _find_flaky(run: Run, baseline: Baseline) -> Procedure[None]:
    """Of the tests that fail on the switched build, find those where the switches are not the cause."""
    failed = {test: result for test, result in run.results.items() if result.outcome is Outcome.FAILED}
    for test, result in failed.items():
        if result.counterexample:
            replayed = yield Trial(None, [test], baseline.timeout, counterexample=result.counterexample)
            if not _is_usual(replayed.results.get(test), baseline.results[test]):
                baseline.flaky.add(test)
    unexplained = [test for test, result in failed.items() if not result.counterexample]
    baseline.flaky.update(set(unexplained) - set((yield from still_failing(switch.OFF, unexplained))))
