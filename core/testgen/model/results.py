"""What running a case showed: the code that it covered, and what a test can check."""

from dataclasses import dataclass
from typing import NamedTuple

from core.testgen.model.cases import Case


class CoveragePoint(NamedTuple):
    function: str
    line: int
    # None for the line itself.
    branch: int | None


class Check(NamedTuple):
    macro: str
    expected: str
    actual: str
    # Whether the call changed it. What is unchanged is worth checking only if nothing else is.
    is_changed: bool = True


@dataclass(frozen=True)
class VerifiedCase:
    case: Case
    covered: frozenset[CoveragePoint] = frozenset()
    checks: tuple[Check, ...] = ()
    exit_status: int | None = None
    # Makes it a test of the error suite.
    cause: str = ""
    # Makes it no test at all.
    rejection: str = ""
