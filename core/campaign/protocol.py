"""What a campaign needs from a test tool."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple, Protocol

from core.campaign.pins import Pin
from core.solidity.call_graph import CallGraph
from core.solidity.outline import Place
from core.solidity.solc import Diagnostic
from core.solidity.source import Source


class TestId(NamedTuple):
    file: str
    suite: str
    name: str = ""  # empty for every test of the suite

    def __str__(self) -> str:
        return f"{self.file}:{self.suite}:{self.name}"

    @property
    def whole_suite(self) -> "TestId":
        return self._replace(name="")

    @property
    def without_parameters(self) -> "TestId":
        return self._replace(name=self.name.partition("(")[0])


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
    failed_to_deploy: bool = False  # some constructor reverted; only a traced trial tells
    has_all_logs: bool = True  # if not, the test's reach is learned with the switch at WATCH


class Problem(Enum):
    TIMEOUT = auto()
    COMPILER = auto()
    TOOLING = auto()
    PIN = auto()  # a pinned init-code hash cannot follow the mutant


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
    tests: Sequence[TestId]  # with none, a rebuild only compiles
    timeout: float | None = None
    expected_seconds: float = 0
    stop_early: bool = False
    counterexample: str = ""  # try only this input, on the one test
    brief: bool = False  # only a few random inputs
    reseed: int = 0  # other random inputs, unless the project fixes its own
    lean: bool = False  # the tool may save time by building these tests alone
    traced: bool = False  # look at every call, for one that ran out of gas or failed to deploy


@dataclass(frozen=True)
class Footprint:
    """What a test could do with any input and any mutant, read from its source."""

    files: frozenset[str]
    named: frozenset[Place]  # the code that its calls name, directly or not
    callable: frozenset[Place]  # that, and whatever a call with a computed selector could run
    gas_limited: frozenset[Place]  # what it could run with a fixed amount of gas, as `send` does
    gas_limited_after_set_up: frozenset[Place]
    measures: bool  # gas or code size
    hashes_code: bool  # as a CREATE2 address does
    reads_logs: bool
    has_fixtures: bool  # its inputs may be computed by the mutated code
    is_sample: bool  # another run may take another path, even with the same arguments
    uses_network: bool
    uses_outside: bool  # files, programs, the clock, the network, or variables that tests set
    reads_surroundings: bool  # variables or built files, which can change while the project does not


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

    def call_graph(self) -> CallGraph:
        """Of the plain build."""

    def pins(self) -> Sequence[Pin]:
        """Those that the plain build has. Workers keep them up to date with each mutant, if they can."""

    def passes_in_place(self, tests: Sequence[TestId]) -> bool | None:
        """Whether tests that fail in our copy pass in the user's own tree; none if that is unsafe to try."""

    def build_switched(self, sources: Sequence[Source], *, alone: bool = False) -> list[Diagnostic]:
        """Build the project with these sources in place, and return the errors.

        With `alone`, the tool may save time by building only them.
        """

    def canaries(self) -> list[TestId]:
        """The switch's own tests, in the last switched build."""

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> Footprint:
        """`seen` is code that the test is known to run."""

    def fingerprint(self, test: TestId) -> str | None:
        """A hash of the files that a test's outcome depends on; none if it depends on more than files."""

    def sharing_key(self, trial: Trial) -> Hashable | None:
        """Trials with equal keys can run together, which saves starting the tool for each."""

    def new_worker(self) -> Worker: ...
