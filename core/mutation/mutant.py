"""A mutant, and where in its file it lives."""

import re
from dataclasses import dataclass

from core.mutation.slots import ConstantSlot, Slot
from core.solidity.mentions import Routine
from core.solidity.source import Edit, Source, Span


@dataclass(frozen=True)
class Home:
    """The function, modifier or variable declaration that holds a mutant."""

    contract: str
    function: str
    routine: Routine
    span: Span
    body: Span | None
    is_hidden_constant: bool = False  # it has no getter, so only code that names it can see it


@dataclass(frozen=True, eq=False)
class Mutant:
    id: str
    operator: str
    source: Source
    edits: tuple[Edit, ...]
    home: Home
    slots: tuple[Slot, ...]  # one per edit, or none if the mutant cannot be switched
    only_logs: bool = False  # it changes which events are logged, and nothing else

    @property
    def span(self) -> Span:
        return Span(self.edits[0].span.start, self.edits[-1].span.end)

    @property
    def is_in_constant(self) -> bool:
        return any(isinstance(slot, ConstantSlot) for slot in self.slots)

    @property
    def may_fail_to_optimise(self) -> bool:
        """solc's optimiser rejects a contract with immutables if it sees that deploying always reverts."""
        return (
            self.home.function == "constructor"
            and bool(re.fullmatch(r"true|false|-?\d+", self.replacement))
            and bool(re.search(r"\b(?:require|revert|assert)\b", self.source[self.home.span]))
        )

    @property
    def original(self) -> str:
        return self.source[self.span]

    @property
    def replacement(self) -> str:
        return self.source.edited(self.edits, self.span)

    @property
    def place(self) -> str:
        return f"{self.source.path}:{self.source.position(self.span.start).line}"

    @property
    def lines(self) -> range:
        first, last = (self.source.position(offset).line for offset in self.span)
        return range(first, last + 1)

    def mutated(self) -> Source:
        return Source(self.source.path, self.source.edited(self.edits))
