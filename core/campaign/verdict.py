"""What a campaign found."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from core.campaign.protocol import TestId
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


@dataclass(frozen=True)
class Verdict:
    status: Status
    killer: TestId | None = None
    reason: str = ""
    counterexample: str = ""
    failed_test: str = ""
    tests_run: Sequence[TestId] = ()
    rebuilt: bool = False
    log: str = ""
    other_killers: Sequence[TestId] = ()  # only in a kill matrix
    reached_by: Sequence[TestId] = ()  # only for the undetected, or in a kill matrix
    is_reused: bool = False

    @property
    def killers(self) -> list[TestId]:
        """With the very test first, where `killer` is a whole file."""
        first = self.killer and self.killer._replace(name=self.failed_test or self.killer.name)
        return [first, *self.other_killers] if first else []

    def redacted(self, redact: Callable[[str], str]) -> "Verdict":
        return replace(
            self, reason=redact(self.reason), log=redact(self.log), failed_test=redact(self.failed_test)
        )


@dataclass
class Findings:
    """Filled in as a campaign goes, so it can be reported at any moment."""

    verdicts: dict[Mutant, Verdict] = field(default_factory=dict)
    tests: list[TestId] = field(default_factory=list)
    flaky: set[TestId] = field(default_factory=set)
    seconds: dict[str, float] = field(default_factory=dict)  # per stage

    @property
    def pending(self) -> list[Mutant]:
        return [mutant for mutant, verdict in self.verdicts.items() if verdict.status is Status.PENDING]

    def retract_flaky_kills(self) -> list[Mutant]:
        """A test found flaky on the way loses the kills that it had made. They are Pending again."""
        retracted = [mutant for mutant, verdict in self.verdicts.items() if verdict.killer in self.flaky]
        self.verdicts.update(dict.fromkeys(retracted, Verdict(Status.PENDING)))
        return retracted


def tally(verdicts: Iterable[Verdict]) -> Counter[Status]:
    return Counter(verdict.status for verdict in verdicts)


def score(counts: Counter[Status]) -> float | None:
    """The percentage detected. Errors, ignored and pending mutants do not count."""
    detected, undetected = (sum(counts[status] for status in group) for group in (DETECTED, UNDETECTED))
    return 100 * detected / (detected + undetected) if detected + undetected else None
