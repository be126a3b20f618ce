"""What running some tests on one build can show about a mutant. `passed` has the tests that it passed."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.campaign.trial import Problem, Result, TestId
from core.campaign.verdict import Status, Verdict

_STATUS_OF = {
    Problem.TIMEOUT: Status.TIMEOUT,
    Problem.COMPILER: Status.COMPILE_ERROR,
    Problem.TOOLING: Status.RUNTIME_ERROR,
}


@dataclass(frozen=True)
class Killed:
    test: TestId
    result: Result
    passed: Sequence[TestId] = ()


@dataclass(frozen=True)
class Cleared:
    """None of the tests that were asked for kills it."""

    passed: Sequence[TestId] = ()


@dataclass(frozen=True)
class Aborted:
    """The tests gave no results."""

    problem: Problem
    log: str
    passed: Sequence[TestId] = ()


@dataclass(frozen=True)
class NeedsRebuild:
    """The switched build cannot decide."""

    reason: str
    passed: Sequence[TestId]
    remaining: Sequence[TestId]  # likeliest killers first
    suspects: Sequence[TestId]  # those of them that may have killed it


Decision = Killed | Cleared | Aborted


@dataclass(frozen=True)
class NeedsCompiling:
    """The decision stands, unless the compiler rejects the real mutant."""

    reason: str
    decision: Decision


def verdict_of(decision: Decision, *, rebuilt: bool, earlier: Sequence[TestId] = ()) -> Verdict:
    """`earlier` has the tests that the mutant passed on other builds."""
    passed = [*earlier, *decision.passed]
    match decision:
        case Killed(test, result):
            details = result.reason, result.counterexample, result.failed_test
            return Verdict(Status.KILLED, test, *details, tests_run=passed, rebuilt=rebuilt)
        case Aborted(Problem.PIN, log):
            return Verdict(Status.IGNORED, reason=log, tests_run=passed, rebuilt=rebuilt)
        case Aborted(problem, log):
            return Verdict(_STATUS_OF[problem], tests_run=passed, rebuilt=rebuilt, log=log)
        case _:
            return Verdict(Status.SURVIVED, tests_run=passed, rebuilt=rebuilt)
