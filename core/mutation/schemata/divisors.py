"""Finds the constants that solc may divide by. It rejects a zero there, so a switch cannot stand for one."""

import re
from collections.abc import Iterable

from core.solidity.source import Source

# A constant that is made from another, or another name for one, could be a divisor in its place.
_MAY_DIVIDE = re.compile(rb"[/%]|\b(?:addmod|mulmod|as)\b")
_DECLARED = re.compile(rb"\bconstant\b[^=]*=")


def possible_divisors(project: Iterable[Source]) -> set[str]:
    """Every name in a statement that might divide."""
    names: set[bytes] = set()
    for source in project:
        for statement in source.code.split(b";"):
            if _DECLARED.search(statement) or _MAY_DIVIDE.search(statement):
                names.update(re.findall(rb"[\w$]+", _DECLARED.sub(b" ", statement)))
    return {name.decode() for name in names}
