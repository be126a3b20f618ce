"""Runs the tests with no mutant on. Nothing is scored unless they pass."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field

from core.campaign.programs import Original, Program
from core.campaign.scheduler import Procedure, Scheduler
from core.campaign.tool import PlainBuild
from core.campaign.trial import Outcome, Problem, Reseeded, Result, Run, TestId, Trial
from core.support.errors import BaselineError, UnderstudyError
from core.support.grouping import dealt, grouped

_SHARDS_PER_JOB = 4
_RETRIES = 2
_SLOWDOWN = 5
_GRACE_SECONDS = 30


@dataclass(frozen=True)
class Baseline:
    """How the tests do with no mutant on."""

    results: dict[TestId, Result]  # of the tests that pass, and the skipped ones, which a mutant may wake
    flaky: set[TestId]  # it grows whenever a test is seen to fail with no mutant on
    timeout: float  # for one mutant's tests
    # The tests that have not run, since they passed in an earlier campaign with this same fingerprint.
    assumed: Mapping[TestId, str] = field(default_factory=dict)

    def usable(self, tests: Iterable[TestId], done: Iterable[TestId] = ()) -> list[TestId]:
        """Those that are neither flaky nor done."""
        unusable = self.flaky.union(done)
        return [test for test in tests if test not in unusable]

    def failures(self, run: Run) -> Iterator[tuple[TestId, Result]]:
        """Leaves out flaky tests, also those that are found flaky while this is being read."""
        for test, result in run.results.items():
            if result.outcome is Outcome.FAILED and test not in self.flaky:
                yield test, result


def take_baseline(
    plain: PlainBuild, scheduler: Scheduler, timeout: float | None, passed_before: Mapping[TestId, str]
) -> Baseline:
    """`passed_before` has fingerprints. A test whose own is still the same does not run."""
    assumed: dict[TestId, str] = {}
    due: set[TestId] = set()
    for suite in plain.suites:
        tests = plain.listed.get(suite, ()) if passed_before else ()
        # Tests that use the outside may rely on each other.
        if any(plain.analysis.footprint(test).uses_outside for test in tests):
            tests = ()
        known = (test for test in tests if test in passed_before)
        same = {t: passed_before[t] for t in known if plain.analysis.fingerprint(t) == passed_before[t]}
        assumed |= same
        due |= set(tests) - same.keys() if same else {suite}
    baseline = extended(Baseline({}, set(), 0, assumed), due, plain, scheduler, timeout)
    if not (assumed or any(result.outcome is Outcome.PASSED for result in baseline.results.values())):
        raise no_tests()
    return baseline


def extended(
    baseline: Baseline, due: Set[TestId], plain: PlainBuild, scheduler: Scheduler, timeout: float | None
) -> Baseline:
    """After running some more tests, or whole suites."""
    suites = [suite for suite in plain.suites if suite in due]
    shards = dealt(suites, _SHARDS_PER_JOB * scheduler.jobs)
    shards += grouped(sorted(due - set(suites)), lambda test: test.whole_suite).values()
    results: dict[TestId, Result] = {}
    for run in scheduler.run(Trial(Original(), shard) for shard in shards):
        results.update(_sound(run).results)
    results = dict(sorted((baseline.results | results).items()))
    failed = [test for test, result in results.items() if result.outcome is Outcome.FAILED]
    groups = grouped(failed, lambda test: (test.file, test.suite)).values()
    red = [
        test
        for still in scheduler.gather(still_failing(Original(), group) for group in groups)
        for test in still
    ]
    if red:
        listed = "".join(f"\n  {test}: {results[test].reason}" for test in red[:10])
        raise _red(f"{len(red)} of {len(results)} tests", listed, plain.runner.passes_in_place(red))
    seconds = sum(result.seconds for result in results.values())
    if timeout is not None and timeout < seconds:
        raise BaselineError(
            f"the tests take {seconds:.2g} s with no mutant on, "
            f"so a timeout of {timeout:g} s would pass for a kill",
            "Raise --timeout, or leave it out.",
        )
    usable = {test: result for test, result in results.items() if result.outcome is not Outcome.FAILED}
    assumed = {test: fingerprint for test, fingerprint in baseline.assumed.items() if test not in results}
    baseline.flaky.update(failed)
    return Baseline(usable, baseline.flaky, timeout or _SLOWDOWN * seconds + _GRACE_SECONDS, assumed)


def no_tests() -> BaselineError:
    return BaselineError("no test matches, or every test is skipped", "Write a test, or check the filters.")


def still_failing(program: Program, tests: Sequence[TestId]) -> Procedure[list[TestId]]:
    """Try failed tests again. Those that pass even once are flaky."""
    for attempt in range(1, _RETRIES + 1):
        if tests:
            results = (yield Trial(program, tests, inputs=Reseeded(attempt))).results
            tests = [t for t in tests if t not in results or results[t].outcome is Outcome.FAILED]
    return list(tests)


def _red(count: str, listed: str, passes_in_place: bool | None) -> UnderstudyError:
    copy_hint = (
        "A copy is at another path, and has only the project and the folders that its settings name. "
        "Name any other folder that the tests read, or leave those tests out with a filter after `--`."
    )
    if passes_in_place:
        message = f"{count} pass in your project, but fail in Understudy's copy of it:{listed}"
        return UnderstudyError(message, f"{copy_hint} Please report this.")
    hint = "Fix them, or leave them out with the test tool's own filters after `--`."
    if passes_in_place is None:
        return BaselineError(
            f"{count} fail with no mutant on, in Understudy's copy of the project:{listed}",
            f"If they fail for you too: {hint} If not, the copy is the cause. {copy_hint}",
        )
    return BaselineError(f"{count} fail with no mutant on:{listed}", hint)


def _sound(run: Run) -> Run:
    if run.problem:
        verb = "build" if run.problem is Problem.COMPILER else "run its tests"
        raise BaselineError(f"the unmutated project does not {verb}:\n{run.log}", "Fix that, then run again.")
    return run
