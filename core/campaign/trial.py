"""A trial asks a worker to run some tests on one program. A run is the worker's answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from core.campaign.programs import Program, Switched
from core.mutation.schemata.notes import Notes


class TestId(NamedTuple):
    file: str
    suite: str
    name: str = ""  # empty for every test of the suite

    def __str__(self) -> str:
        return f"{self.file}:{self.suite}:{self.name}"

    @property
    def whole_suite(self) -> TestId:
        return self._replace(name="")

    @property
    def without_parameters(self) -> TestId:
        return self._replace(name=self.name.partition("(")[0])


class TestKind(Enum):
    UNIT = auto()  # its inputs are fixed
    FUZZ = auto()  # one run shows only a sample of what it can reach
    INVARIANT = auto()  # it may call anything that is deployed


@dataclass(frozen=True)
class Usual:
    """The inputs that the project's own settings give."""


@dataclass(frozen=True)
class Brief:
    """Only the first few random inputs."""

    capped: bool = False  # and with less gas, so that an endless loop ends soon


@dataclass(frozen=True)
class Reseeded:
    """Other random inputs, unless the project fixes its own seed."""

    offset: int


@dataclass(frozen=True)
class Replay:
    """Only the input that failed before. The trial has just that one test."""

    counterexample: str


Inputs = Usual | Brief | Reseeded | Replay


@dataclass(frozen=True)
class Trial:
    program: Program
    tests: Sequence[TestId]  # with none, a rebuild only compiles
    timeout: float | None = None
    inputs: Inputs = field(default_factory=Usual)
    stop_early: bool = False  # at the first failure
    expected_seconds: float = 0

    @property
    def counterexample(self) -> str:
        return self.inputs.counterexample if isinstance(self.inputs, Replay) else ""

    @property
    def is_traced(self) -> bool:
        return isinstance(self.program, Switched) and self.program.traced


class Outcome(Enum):
    PASSED = auto()
    FAILED = auto()
    SKIPPED = auto()


@dataclass(frozen=True)
class Result:
    """Of one test, in one trial."""

    outcome: Outcome
    seconds: float = 0
    kind: TestKind = TestKind.UNIT
    reason: str = ""
    short_of_gas: bool = False  # the outcome may be due to the gas that switches use
    counterexample: str = ""  # opaque; a Trial can replay it
    notes: Notes = field(default_factory=Notes)
    failed_test: str = ""  # its name, where the tool can select only a whole file
    failed_to_deploy: bool = False  # some constructor reverted; only a traced trial tells
    has_all_logs: bool = True  # if not, the test's reach is learned on a Watching program


class Problem(Enum):
    """What kept a trial from giving results."""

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

    @property
    def not_failed(self) -> list[TestId]:
        return [test for test, result in self.results.items() if result.outcome is not Outcome.FAILED]

    def fails(self, test: TestId) -> bool:
        return test in self.results and self.results[test].outcome is Outcome.FAILED
