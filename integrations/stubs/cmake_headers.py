"""Gives each of a test's HEADERS the command under which the code under test sees it."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from core.stubs import files
from core.stubs.commands import Unit, including
from core.stubs.objects import prerequisites
from core.stubs.toolchain import run_compiler, syntax_errors


def header_units(headers: list[Path], users: list[list[Unit]], probe: Unit) -> Iterator[Unit]:
    """It takes the flags of the first of the `users` that includes it, or else the test's, from `probe`."""
    included_by = cache(_included_by)
    for index, header in enumerate(headers):
        # Asking the compiler takes time, so sources that name the header go first.
        likely = (
            unit
            for group in users
            for unit in sorted(group, key=lambda u: (u.is_cpp, header.name not in files.read(u.source)))
        )
        user = next((unit for unit in likely if header in included_by(unit)), probe)
        yield replace(
            probe,
            source=header,
            directory=user.directory,
            command=_command(user, probe, headers),
            read_after=tuple(headers[:index]),
            is_preincluded=True,
        )


def _included_by(unit: Unit) -> set[Path]:
    listing = run_compiler(unit, ["-M", "-MG", "-MT", "object", str(unit.source)]).stdout
    return {(unit.directory / path).resolve() for path in prerequisites(listing)}


def _command(user: Unit, probe: Unit, headers: list[Path]) -> tuple[str, ...]:
    """The user's command, with the test's include folders after its own."""
    # The stub is C, so from C++ it takes only the preprocessor's flags.
    base, own = (probe if user.is_cpp else user).flags, user.flags
    flags = [pair for pair in own.preprocessor if pair[1] not in own.forced_includes]
    added = set(probe.flags.include_folders).difference(own.include_folders)
    flags += [pair for pair in probe.flags.preprocessor if pair[1] in added]
    # Fortifying gives some functions another symbol, and code that calls their stubs is built without it.
    flags.append(("-U", "_FORTIFY_SOURCE"))
    command = base.compiler, *base.others, *(word for pair in flags for word in pair)
    for name in (name[1:-1] for name in user.forced_headers):
        # One that is also in HEADERS may have no include guard.
        if Path(name) in headers:
            continue
        longer = *command, *including([name])
        if not user.is_cpp or _is_c(replace(probe, command=longer)):
            command = longer
    return command


@cache
def _is_c(unit: Unit) -> bool:
    return not syntax_errors(unit, [os.devnull])
