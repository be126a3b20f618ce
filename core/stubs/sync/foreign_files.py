"""The error for a person's own file that stands where sync needs to write."""

from pathlib import Path

from core.support.errors import UnderstudyError


def foreign_file(path: Path) -> UnderstudyError:
    return UnderstudyError(
        f"{path}: Understudy did not write this file, and needs its name",
        "It was left as it is. Rename it, or choose another folder with --stubs-dir or STUBS_DIR.",
    )
