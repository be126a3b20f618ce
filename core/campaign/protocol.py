"""What a campaign needs from a test tool."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol

from core.solidity.mentions import Routine
from core.solidity.solc import Diagnostic
from core.solidity.source import Source


class TestId(NamedTuple):
    file: str
    suite: str
    name: str = ""  # empty for every test of the suite

    def __str__(self) -> str:
        return f"{self.file}:{self.suite}:{self.name}"


class Inputs(Enum):
    FIXED = auto()
    RANDOM = auto()  # a fuzz test: one run shows only a sample of what it can reach
    RANDOM_CALLS = auto()  # an invariant test: it may call anything that is deployed


class Outcome(Enum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    seconds: float = 0
    inputs: Inputs = Inputs.FIXED
    reason: str = ""
    short_of_gas: bool = False  # the outcome may be due to the gas that switches use
    counterexample: str = ""  # opaque; a Trial can replay it
    probes: frozenset[int] = frozenset()
    failed_test: str = ""  # its name, where the tool can select only a whole file


class Problem(Enum):
    TIMEOUT = auto()
    COMPILER = auto()
    TOOLING = auto()


@dataclass(frozen=True)
class Run:
    """Tests that never started, because another failed first, have no result."""

    results: Mapping[TestId, Result] = field(default_factory=dict)
    problem: Problem | None = None
    log: str = ""
    seconds: float = 0  # its share of a worker's time


# A position of the switch in the switched build, a file to rebuild the project with, or the project as it is.
Program = int | Source | None


@dataclass(frozen=True)
class Trial:
    program: Program
    tests: Sequence[TestId]
    timeout: float | None = None
    expected_seconds: float = 0
    stop_early: bool = False
    counterexample: str = ""  # try only this input, on the one test
    brief: bool = False  # only a few random inputs
    reseed: int = 0  # other random inputs, unless the project fixes its own
    lean: bool = False  # the tool may save time by building these tests alone


@dataclass(frozen=True)
class Footprint:
    """What a test could do with any input and any mutant, read from its source."""

    files: frozenset[str]
    routines: frozenset[Routine]
    names_used: frozenset[str]  # anywhere in those files
    measures_gas: bool
    inspects_code: bool
    reads_logs: bool
    uses_outside: bool  # files, programs, the clock or the network


def build_time_limit(plain_seconds: float) -> float:
    """For rebuilding a mutant. Passing it is a failure of the tooling, never a kill."""
    return 10 * plain_seconds + 120


class Worker(Protocol):
    """A private copy of the project."""

    def run(self, trials: Sequence[Trial]) -> list[Run]:
        """Run one trial, or several with the same sharing key. Each starts from a clean state."""


class Runner(Protocol):
    batch_seconds: float  # how much work it pays to put in one batch of trials
    heeds_brief: bool  # whether a brief trial is any shorter

    def sources(self) -> Iterable[Source]:
        """Every Solidity file that is built, with the tests and dependencies."""

    def build(self) -> list[TestId]:
        """Build the project as it is, and list its suites."""

    def build_switched(self, sources: Sequence[Source], *, alone: bool = False) -> list[Diagnostic]:
        """Build the project with these sources in place, and return the errors.

        With `alone`, the tool may save time by building only them.
        """

    def canaries(self) -> list[TestId]:
        """The switch's own tests, in the last switched build."""

    def footprint(self, test: TestId, seen: Collection[Routine] = ()) -> Footprint: ...

    def fingerprint(self, test: TestId) -> str | None:
        """A hash of the files that a test's outcome depends on; none if it depends on more than files."""

    def sharing_key(self, trial: Trial) -> Hashable | None:
        """Trials with equal keys can run together, which saves starting the tool for each."""

    def new_worker(self) -> Worker: ...
