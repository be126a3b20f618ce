"""What a campaign found."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from core.campaign.trial import TestId
from core.mutation.mutant import Mutant


class Status(StrEnum):
    """The statuses of the mutation-testing report schema."""

    KILLED = "Killed"
    TIMEOUT = "Timeout"
    SURVIVED = "Survived"
    NO_COVERAGE = "NoCoverage"
    COMPILE_ERROR = "CompileError"
    RUNTIME_ERROR = "RuntimeError"
    IGNORED = "Ignored"
    PENDING = "Pending"


DETECTED = (Status.KILLED, Status.TIMEOUT)
UNDETECTED = (Status.SURVIVED, Status.NO_COVERAGE)
ERRORS = (Status.COMPILE_ERROR, Status.RUNTIME_ERROR)


@dataclass(frozen=True)
class Verdict:
    """What became of one mutant."""

    status: Status
    killer: TestId | None = None
    reason: str = ""
    counterexample: str = ""
    failed_test: str = ""
    tests_run: Sequence[TestId] = ()  # those that it passed; a Pending mutant need not run them again
    rebuilt: bool = False
    log: str = ""
    other_killers: Sequence[TestId] = ()  # only in a kill matrix
    reached_by: Sequence[TestId] = ()  # only for the undetected, or in a kill matrix
    # Those of them in which a survivor may differ from the original; None if its operator cannot tell.
    infects: Sequence[TestId] | None = None
    is_reused: bool = False
    dismissed: Status | None = None  # what an Ignored mutant was, until a person dismissed it

    @property
    def killers(self) -> list[TestId]:
        """With the very test first, where `killer` is a whole file."""
        first = self.killer and self.killer._replace(name=self.failed_test or self.killer.name)
        return [first, *self.other_killers] if first else []

    def reopened(self) -> Verdict:
        """A report's verdict is Pending until the store says that it holds. An ignored one stays."""
        return self if self.status is Status.IGNORED else Verdict(Status.PENDING)

    def as_far_as(self, tests: Sequence[TestId]) -> Verdict:
        """What a survivor's verdict says of only some of its tests. The others have yet to run."""
        kept = set(tests)
        return Verdict(
            Status.PENDING,
            tests_run=tests,
            reached_by=[test for test in self.reached_by if test in kept],
            infects=self.infects and [test for test in self.infects if test in kept],
        )

    def after(self, earlier: Verdict) -> Verdict:
        """With what is known of the tests that the mutant passed in an earlier campaign."""
        explains = self.reached_by or (self.status in UNDETECTED and earlier.reached_by)
        if not (explains and earlier.tests_run):
            return self
        passed = set(earlier.tests_run)
        own = self.as_far_as([test for test in self.reached_by if test not in passed])
        parts = [part for part in (earlier, own) if part.reached_by]
        can_tell = parts and all(part.infects is not None for part in parts)
        undetected = Status.SURVIVED if parts else Status.NO_COVERAGE
        return replace(
            self,
            status=undetected if self.status in UNDETECTED else self.status,
            reached_by=sorted(test for part in parts for test in part.reached_by),
            infects=sorted(test for part in parts for test in part.infects or ()) if can_tell else None,
        )

    def redacted(self, redact: Callable[[str], str]) -> Verdict:
        return replace(
            self, reason=redact(self.reason), log=redact(self.log), failed_test=redact(self.failed_test)
        )


@dataclass(frozen=True)
class Recheck:
    """A verdict of the fast path, beside the one that a plain rebuild gave."""

    fast: Verdict
    rebuilt: Verdict
    by_luck: bool = False  # only one side's fuzzer found the input, which fails on both

    @property
    def agrees(self) -> bool:
        statuses = {self.fast.status, self.rebuilt.status}
        return self.by_luck or len(statuses) == 1 or statuses in ({*DETECTED}, {*UNDETECTED})

    def redacted(self, redact: Callable[[str], str]) -> Recheck:
        return replace(self, fast=self.fast.redacted(redact), rebuilt=self.rebuilt.redacted(redact))


@dataclass(frozen=True)
class Results:
    """Of a campaign, so far. Each stage returns a new value."""

    verdicts: Mapping[Mutant, Verdict] = field(default_factory=dict)
    tests: Sequence[TestId] = ()
    flaky: frozenset[TestId] = frozenset()
    # The fingerprints of the tests that passed with no mutant on, in the last campaign.
    passed_before: Mapping[TestId, str] = field(default_factory=dict)
    seconds: Mapping[str, float] = field(default_factory=dict)  # per stage
    rechecks: Mapping[Mutant, Recheck] = field(default_factory=dict)
    # Those of a wider campaign before this one, which this one does not test.
    earlier: Mapping[Mutant, Verdict] = field(default_factory=dict)

    def having(self, *statuses: Status) -> list[Mutant]:
        return [mutant for mutant, verdict in self.verdicts.items() if verdict.status in statuses]

    @property
    def pending(self) -> list[Mutant]:
        return self.having(Status.PENDING)

    def with_verdicts(self, verdicts: Mapping[Mutant, Verdict]) -> Results:
        return replace(self, verdicts={**self.verdicts, **verdicts})

    def with_earlier(self) -> Results:
        """As one campaign, in the order of the sources."""
        if not self.earlier:
            return self
        whole = sorted(
            {**self.earlier, **self.verdicts}.items(), key=lambda i: (i[0].source.path, i[0].span.start)
        )
        return replace(self, verdicts=dict(whole), earlier={})


def tally(verdicts: Iterable[Verdict]) -> Counter[Status]:
    return Counter(verdict.status for verdict in verdicts)


def score(counts: Counter[Status]) -> float | None:
    """The percentage detected. Errors, ignored and pending mutants do not count."""
    detected, undetected = (sum(counts[status] for status in group) for group in (DETECTED, UNDETECTED))
    return 100 * detected / (detected + undetected) if detected + undetected else None
