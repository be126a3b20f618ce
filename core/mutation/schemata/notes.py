"""What a switched build reports while it is being probed.

A note is a number, with facts in the bits above it. A slot's probe has no facts; a watch always has some.
"""

from array import array
from collections.abc import Mapping, Sequence
from enum import IntFlag, auto
from typing import NamedTuple

NUMBER_BITS = 24
NOTE_BITS = 40


class Fact(IntFlag):
    EVALUATED = auto()
    # Some code is counted on its way in and on its way out. More of the first means that it reverted.
    ENTERED = auto()
    COMPLETED = auto()
    REVERTED = auto()
    # How a left operand compares with the right one. "Just" is by one.
    BELOW = auto()
    JUST_BELOW = auto()
    EQUAL = auto()
    JUST_ABOVE = auto()
    ABOVE = auto()
    # Of a single value, with false as zero and true as one.
    ZERO = auto()
    ONE = auto()
    # Of arithmetic.
    LEFT_IS_ZERO = auto()
    RIGHT_IS_ZERO = auto()
    RIGHT_IS_NOT_ZERO = auto()
    RIGHT_IS_ONE = auto()
    FITS = auto()  # it neither overflows nor divides by zero


ORDERS = Fact.BELOW | Fact.JUST_BELOW | Fact.EQUAL | Fact.JUST_ABOVE | Fact.ABOVE


class Notes(NamedTuple):
    """Those of one test."""

    probes: frozenset[int] = frozenset()
    facts: Sequence[int] = ()  # the watches' notes, each once


def read_notes(counts: Mapping[int, int]) -> Notes:
    """`counts` says how often each note was made."""
    entered, completed, reverted = (
        f.value << NUMBER_BITS for f in (Fact.ENTERED, Fact.COMPLETED, Fact.REVERTED)
    )
    probes, facts = [], array("Q")  # there can be millions over all the tests
    for note, count in counts.items():
        if note < 1 << NUMBER_BITS:
            probes.append(note)
        elif not note & entered:
            facts.append(note)
        elif count > counts.get(note ^ entered | completed, 0):
            facts.append(note ^ entered | reverted)
    return Notes(frozenset(probes), facts)


def joined(number: int, facts: int) -> int:
    return number | facts << NUMBER_BITS


def split(note: int) -> tuple[int, int]:
    """Its number and its facts."""
    return note & (1 << NUMBER_BITS) - 1, note >> NUMBER_BITS
