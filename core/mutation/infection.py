"""When a mutant cannot differ from the original.

A test whose run never gives the mutated code another value or effect ("infects" it) runs exactly as the
original does, so it passes. To tell, the switched build can *watch* an expression of the original: it notes
some facts each time the expression is evaluated. A mutant's rule names the facts that make it harmless.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from core.mutation.schemata.notes import Fact
from core.mutation.schemata.slots import Slot
from core.solidity.source import Span


class Blank(Enum):
    """What is filled into a watch's text when it is placed."""

    LIBRARY = auto()
    NUMBER = auto()


# A span stands for the code there, with any watches inside it.
Piece = str | Span | Blank


@dataclass(frozen=True)
class Watch:
    """Code that does what the original in `span` does, and notes facts on the way."""

    path: str  # files can be alike, and each needs watches of its own
    slot: Slot
    span: Span
    pieces: tuple[Piece, ...]
    helpers: tuple[str, ...] = ()  # the functions that it needs in the switch's library
    # It also evaluates a mutant, which calls these functions. If that reverts, the run is not the original's.
    runs_mutant: frozenset[str] | None = None

    @property
    def wraps(self) -> bool:
        """Whether it holds the whole original, and not just the operands."""
        return self.span in self.pieces


@dataclass(frozen=True)
class Condition:
    """Holds for an evaluation that has all the facts of at least one of the alternatives."""

    watch: Watch
    alternatives: tuple[Fact, ...]
    # For a comparison: the other orders of its operands. On those, the mutant just gives the opposite answer.
    reversed_on: int = 0

    def holds(self, facts: int) -> bool:
        return any(facts & wanted == wanted for wanted in self.alternatives)


@dataclass(frozen=True)
class HarmlessIf:
    """The mutant does what the original does, as long as every evaluation meets its condition."""

    conditions: tuple[Condition, ...] = ()
    drops_calls: bool = False  # they change nothing, but a cheatcode could be counting them
    drops_modifier: str = ""  # then it holds only if that modifier does nothing but check
    unless: str = ""  # for people: a clause that says when it does differ


def all_of(rules: Iterable[HarmlessIf | None]) -> HarmlessIf | None:
    """None stands for "may always differ", here and in the operators."""
    whole = HarmlessIf()
    for rule in rules:
        if rule is None:
            return None
        whole = HarmlessIf(
            (*whole.conditions, *rule.conditions),
            whole.drops_calls or rule.drops_calls,
            whole.drops_modifier or rule.drops_modifier,
            whole.unless or rule.unless,
        )
    return whole
