"""What running a case showed: the code that it covered, and what a test can check."""

from dataclasses import dataclass
from typing import NamedTuple

from core.testgen.model.cases import Case


class CoveragePoint(NamedTuple):
    """A line, or one branch on it, as gcov counts them."""

    function: str
    line: int
    # None for the line itself.
    branch: int | None


class Check(NamedTuple):
    """One assertion of a test: `macro(expected, actual)`."""

    macro: str
    expected: str
    actual: str
    # Whether the call changed it. What is unchanged is worth checking only if nothing else is.
    is_changed: bool = True


@dataclass(frozen=True)
class VerifiedCase:
    """A case and what every build agreed that it does: a regression test, an error, or neither."""

    case: Case
    covered: frozenset[CoveragePoint] = frozenset()
    checks: tuple[Check, ...] = ()
    exit_status: int | None = None
    # What goes wrong, if the case is an error.
    cause: str = ""
    # Why the case cannot be a test, if it cannot.
    rejection: str = ""
