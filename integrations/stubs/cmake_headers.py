"""Gives each of a test's HEADERS the command under which the code under test sees it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from core import process
from core.stubs import files
from core.stubs.commands import Unit, including
from core.stubs.objects import prerequisites


def header_units(headers: list[Path], users: list[list[Unit]], probe: Unit, work: Path) -> Iterator[Unit]:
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
            command=_command(user, probe, headers, work),
            read_after=tuple(headers[:index]),
            is_preincluded=True,
        )


def _included_by(unit: Unit) -> set[Path]:
    command = [*unit.flags.command, "-w", "-M", "-MG", "-MT", "object", str(unit.source)]
    listing = process.run([word for word in command if word != "--coverage"], cwd=unit.directory).stdout
    return {(unit.directory / path).resolve() for path in prerequisites(listing)}


def _is_in(folder: Path, name: str) -> bool:
    return name.startswith("/") and Path(name).resolve().is_relative_to(folder)


def _command(user: Unit, probe: Unit, headers: list[Path], work: Path) -> tuple[str, ...]:
    # The stub is C. From C++ it takes only the preprocessor's flags, and no precompiled header.
    base = probe.flags if user.is_cpp else user.flags
    flags = [pair for pair in user.flags.preprocessor if pair[1] not in user.flags.forced_includes]
    flags += [
        (flag, folder)
        for flag, folder in probe.flags.preprocessor
        if folder in probe.flags.include_folders and folder not in user.flags.include_folders
    ]
    # The shortcuts to the stubs are written after the sync, which would then look stale.
    flags = [pair for pair in flags if not _is_in(work, pair[1])]
    forced = [name[1:-1] for name in user.forced_headers]
    if user.is_cpp:
        forced = [name for name in user.flags.forced_includes if name.endswith(".h")]
    # One that has no include guard must not be read twice.
    forced = [name for name in forced if Path(name) not in headers and not _is_in(work, name)]
    # Fortifying gives some functions another symbol, and code that calls their stubs is built without it.
    flags.append(("-U", "_FORTIFY_SOURCE"))
    return base.compiler, *base.others, *(word for pair in flags for word in pair), *including(forced)
