"""What the caller of a campaign decides."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class Strategy(StrEnum):
    SWITCH = "switch"
    REBUILD = "rebuild"


@dataclass(frozen=True)
class Options:
    strategy: Strategy
    jobs: int
    timeout: float | None = None  # for one mutant's tests; by default it comes from the baseline
    matrix: bool = False  # find every test that kills a mutant, not just the first
    verify: int = 0  # how many verdicts to recheck by rebuilding
    seed: int = 0  # chooses those
    equivalents: bool = False  # ignore the survivors whose bytecode is unchanged


class Listener(Protocol):
    """Shows a person what is going on."""

    def note(self, message: str) -> None: ...

    def progress(self, label: str, total: int) -> AbstractContextManager[Callable[[int], None]]:
        """Gives a function that takes how many are done."""
