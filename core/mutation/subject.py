"""What a mutant is about, in an auditor's terms. Reports keep this, since they have no AST."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

_LONGEST_CODE = 70


class Stake(IntEnum):
    """What a bug there could cost, with the worst first."""

    ACCESS = auto()
    PAUSING = auto()
    VALUE = auto()
    ACCOUNTING = auto()
    BOUNDS = auto()
    EVENTS = auto()


class Topic(StrEnum):
    """The kind of test that would notice the mutant."""

    GUARD = auto()  # a modifier, a call of a function that only checks, or a check of the caller
    CHECK = auto()  # any other reason to revert
    BRANCH = auto()  # the condition of any other `if`
    EFFECT = auto()  # a write, a call or a result
    EVENT = auto()
    CONSTANT = auto()
    REENTRY = auto()
    TRANSFER = auto()  # one that fails
    OVERFLOW = auto()
    SIGNATURE = auto()  # a field that it covers
    PATCH = auto()


class Doubt(StrEnum):
    """Why a survivor is likely to be equivalent."""

    OVERFLOW = auto()
    ORDER = auto()
    LOCKED = auto()
    COUNTER = auto()
    SHORTCUT = auto()
    TIE = auto()
    UNUSED = auto()


class Branch(NamedTuple):
    condition: str
    is_true: bool


@dataclass(frozen=True)
class Subject:
    topic: Topic
    stake: Stake
    name: str  # of the modifier, condition or event; for an effect, a phrase such as "its result"
    branches: tuple[Branch, ...] = ()  # those that lead to it within its function, the outermost first
    removes: bool = False  # the mutant takes the whole subject away
    differs_if: str = ""  # a clause that says which input would make it differ from the original
    doubt: Doubt | None = None
    # For an internal function: the first function in its file that calls it, and the branches to that call.
    caller: tuple[str, tuple[Branch, ...]] | None = None


def code(text: str) -> str:
    """For a sentence: short, on one line, and between the only backticks that it has."""
    text = " ".join(text.replace("`", "'").split())
    return f"`{text if len(text) <= _LONGEST_CODE else text[: _LONGEST_CODE - 1] + '…'}`"
