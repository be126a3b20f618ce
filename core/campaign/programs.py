"""The programs that tests can run on: the project as it is, a rebuild, or the switched build."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from core.campaign.sandbox.sandbox import Sandbox
from core.mutation.schemata import switch
from core.solidity.source import Source


@dataclass(frozen=True)
class Original:
    """The project as it is."""


class Extent(Enum):
    """How much of the test code a rebuild needs. A tool may always build more."""

    EVERYTHING = auto()
    FILES = auto()  # those of the trial's tests, to the byte as in a whole build
    TESTS = auto()  # only the trial's tests: a lean build


@dataclass(frozen=True)
class Rebuilt:
    """The project, built again with one file replaced."""

    source: Source
    extent: Extent = Extent.EVERYTHING

    def without_mutant(self) -> Original:
        return Original()


@dataclass(frozen=True, eq=False)
class SwitchedBuild:
    """A finished build whose sources hold many mutants. Workers make their own copies of it."""

    sandbox: Sandbox
    mutated: Sequence[str]  # the files that have switches
    lacks: frozenset[str] = frozenset()  # test files that were left out, as unlikely to be needed
    seconds: float = math.inf  # what building it from nothing takes, if that is known


@dataclass(frozen=True)
class Switched:
    """A switched build, with the switch in the position that each subclass gives."""

    build: SwitchedBuild
    # Look at every call, for one that ran out of gas or failed to deploy.
    traced: bool = field(default=False, kw_only=True)

    @property
    def position(self) -> int:
        raise NotImplementedError

    @property
    def setting(self) -> switch.Setting:
        return switch.Setting(self.position)


@dataclass(frozen=True)
class MutantOn(Switched):
    number: int

    @property
    def position(self) -> int:
        return self.number

    def without_mutant(self) -> NoMutantOn:
        return NoMutantOn(self.build, traced=self.traced)


@dataclass(frozen=True)
class NoMutantOn(Switched):
    """Runs the original code."""

    variant: int = 0  # each gives the same behaviour, but bytecode with another hash

    @property
    def position(self) -> int:
        return switch.OFF - self.variant


@dataclass(frozen=True)
class CanaryOn(Switched):
    """Runs the original code, but fails the switch's own tests."""

    @property
    def position(self) -> int:
        return switch.CANARY


@dataclass(frozen=True)
class Probing(Switched):
    """Runs the original code, and logs each probe that is reached."""

    @property
    def position(self) -> int:
        return switch.PROBE


@dataclass(frozen=True)
class Watching(Switched):
    """Like Probing, but a probe creates a file. That is slower, and works where the tool drops logs."""

    index: int = 0  # tells apart the probes of trials that share a process
    wanted: frozenset[int] | None = None  # only these probes and watches; by default, all
    reversal: int = 0  # a watch and some facts, as a note: on those, its comparison answers the opposite

    @property
    def position(self) -> int:
        return switch.WATCH + self.index

    @property
    def setting(self) -> switch.Setting:
        return switch.Setting(self.position, self.wanted, self.reversal)


Program = Original | Rebuilt | Switched
