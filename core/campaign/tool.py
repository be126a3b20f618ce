"""What a campaign needs from a test tool: building, analysing tests, and running them."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Protocol

from core.campaign.programs import SwitchedBuild
from core.campaign.sandbox.pins import Pin
from core.campaign.trial import Run, TestId, Trial
from core.mutation.equivalence import Users
from core.solidity.call_graph import CallGraph
from core.solidity.outline import Place
from core.solidity.solc import Diagnostic
from core.solidity.source import Source


@dataclass(frozen=True)
class Footprint:
    """What a test could do with any input and any mutant, read from its source."""

    files: frozenset[str]
    named: frozenset[Place]  # the code that its calls name, directly or not
    callable: frozenset[Place]  # that, and whatever a call with a computed selector could run
    gas_limited: frozenset[Place]  # what it could run with a fixed amount of gas, as `send` does
    gas_limited_after_set_up: frozenset[Place]
    measures: bool  # gas or code size
    measured: frozenset[Place] | None  # the code that its figures depend on, if that is less than its files
    hashes_code: bool  # as a CREATE2 address does
    reads_logs: bool
    counts_calls: bool  # even those that change nothing
    records_reads: bool  # of storage
    has_fixtures: bool  # its inputs may be computed by the mutated code
    is_sample: bool  # another run may take another path, even with the same arguments
    uses_network: bool
    uses_outside: bool  # files, programs, the clock, the network, or variables that tests set
    reads_surroundings: bool  # variables or built files, which can change while the project does not


class TestAnalysis(Protocol):
    """What the project's tests can do, and what they depend on."""

    @property
    def call_graph(self) -> CallGraph: ...

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> Footprint:
        """`seen` is code that the test is known to run."""

    def fingerprint(self, test: TestId) -> str | None:
        """A hash of the files that a test's outcome depends on; none if it depends on more than files."""

    def is_test_code(self, name: str) -> bool: ...

    def users_of(self, path: str) -> Users:
        """The file, and every file that imports it."""


class Worker(Protocol):
    """Runs trials, one batch at a time, in sandboxes of its own."""

    def run(self, trials: Sequence[Trial]) -> list[Run]:
        """Run one trial, or several with the same sharing key. Each starts from a clean state."""


class Runner(Protocol):
    """Makes workers, and says which trials can share one of the tool's processes."""

    batch_seconds: float  # how much work it pays to put in one batch of trials
    has_brief_runs: bool  # whether a trial with Brief inputs is any shorter, and its gas can be capped

    def new_worker(self) -> Worker: ...

    def canaries(self, build: SwitchedBuild) -> list[TestId]:
        """The switch's own tests."""

    def sharing_key(self, trial: Trial) -> Hashable | None:
        """Trials with equal keys can run together, which saves starting the tool for each."""

    def why_alone(self, test: TestId, build: SwitchedBuild) -> str:
        """Why each mutant needs a new process for this test, as in "it uses a fork". Empty if it does not."""

    def passes_in_place(self, tests: Sequence[TestId]) -> bool | None:
        """Whether tests that fail in a sandbox pass in the user's own tree; none if that is unsafe to try."""


@dataclass(frozen=True)
class PlainBuild:
    """The project, built as it is."""

    suites: Sequence[TestId]
    pins: Sequence[Pin]  # workers keep these up to date with each mutant, if they can
    analysis: TestAnalysis
    runner: Runner
    # The tests of each suite, where the tool can tell them without a run.
    listed: Mapping[TestId, Sequence[TestId]] = field(default_factory=dict)


class Builder(Protocol):
    """Builds a project. The plain build and a switched one may be under way at the same time."""

    def sources(self) -> Iterable[Source]:
        """Every Solidity file that is built, with the tests and dependencies."""

    def build_plain(self) -> PlainBuild: ...

    def build_switched(
        self, sources: Sequence[Source], only: Set[str] | None = None
    ) -> SwitchedBuild | list[Diagnostic]:
        """Build the project with these sources in place. The result is the build, or the errors.

        `only` is given for a second build, and has the files that its tests load.
        """

    def compiles(self, sources: Sequence[Source], *, with_tests: bool) -> bool:
        """Whether such a build would succeed. Without the tests, the tool may build only these sources."""


def build_time_limit(plain_seconds: float) -> float:
    """For rebuilding a mutant. Passing it is a failure of the tooling, never a kill."""
    return 10 * plain_seconds + 120
