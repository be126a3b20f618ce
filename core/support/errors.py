"""Failures that a user can act on. The command prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UnderstudyError(Exception):
    """Bad usage, bad input or a missing tool. The message says where and why; the hint, what to try."""

    exit_code = 2

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class GateFailed(UnderstudyError):
    """The score is too low, or there are new findings."""

    exit_code = 1


class BaselineError(UnderstudyError):
    """The unmutated project does not build, fails its tests or has none."""

    exit_code = 3


def unknown_name(kind: str, name: str, known: Iterable[str], where: str = "") -> UnderstudyError:
    """The error for a misspelt name, with the nearest valid one."""
    nearest = get_close_matches(name, sorted(known), n=1, cutoff=0)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"There is no {kind} to choose from."
    return UnderstudyError(f"{where}{': ' if where else ''}unknown {kind} '{name}'", hint)
