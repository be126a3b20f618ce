"""What a test's HEADERS depend on: the command that each is read under, and the libraries that stay real."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from core.c import files
from core.c.commands import Unit
from core.c.objects import prerequisites
from core.c.toolchain import run_compiler, syntax_errors
from core.stubs.read.header_context import as_seen_by


def header_units(headers: list[Path], users: list[list[Unit]], probe: Unit) -> Iterator[Unit]:
    """Each header gets the flags of the first of the `users` that includes it, or else those of `probe`."""
    included_by = cache(_included_by)
    for index, header in enumerate(headers):
        # Asking the compiler takes time, so sources that name the header go first.
        likely = (
            unit
            for group in users
            for unit in sorted(group, key=lambda u: (u.is_cpp, header.name not in files.read(u.source)))
        )
        user = next((unit for unit in likely if header in included_by(unit)), probe)
        unit = replace(
            probe,
            source=header,
            directory=user.directory,
            command=_command(user, probe),
            read_after=tuple(headers[:index]),
            is_preincluded=True,
        )
        unit = _with_tests_macros(unit, probe)
        yield unit if user is probe or user.is_cpp else as_seen_by(user.source, unit)


def outside_libraries(folder: Path, probe: Unit) -> list[Path]:
    """The files of what the test links for real: frameworks, imported targets, paths and `-l` names."""
    links, _, searched = files.read(folder / "outside.txt").partition("\n")
    found = []
    for item in dict.fromkeys(filter(None, links.split(";"))):
        names = [item] if "/" in item else [f"lib{item.removeprefix('-l')}{end}" for end in (".so", ".a")]
        for name in names:
            own = run_compiler(probe, [f"-print-file-name={name}"]).stdout.strip()
            found += [*(Path(place, name) for place in searched.split(";") if place), Path(own)]
    return [path for path in dict.fromkeys(found) if path.is_absolute() and path.is_file()]


def _included_by(unit: Unit) -> set[Path]:
    listing = run_compiler(unit, ["-M", "-MG", "-MT", "object", str(unit.source)]).stdout
    return {(unit.directory / path).resolve() for path in prerequisites(listing)}


def _command(user: Unit, probe: Unit) -> tuple[str, ...]:
    """The command of the source that uses a header, with the test's include folders after its own."""
    # The stub is C, so from C++ it takes only the preprocessor's flags.
    base, own = (probe if user.is_cpp else user).flags, user.flags
    flags = [pair for pair in own.preprocessor if pair[1] not in own.forced_includes]
    known = {(user.directory / folder).resolve() for folder in own.include_folders}
    added = (
        folder for folder in probe.flags.include_folders if (probe.directory / folder).resolve() not in known
    )
    flags += [("-idirafter", folder) for folder in added]
    # Fortifying gives some functions another symbol, and code that calls their stubs is built without it.
    flags.append(("-U", "_FORTIFY_SOURCE"))
    command = base.compiler, *base.others, *(word for pair in flags for word in pair)
    for name in (name[1:-1] for name in user.forced_headers):
        longer = *command, "-include", name
        if not user.is_cpp or _is_c(replace(probe, command=longer)):
            command = longer
    return command


def _with_tests_macros(unit: Unit, probe: Unit) -> Unit:
    """The test's own definitions may add to a header, but not change what the code under test sees of it."""
    settled = {*unit.flags.macros, "_FORTIFY_SOURCE"}
    extra = [f"-D{name}={value}" for name, value in probe.flags.macros.items() if name not in settled]
    if not extra:
        return unit
    merged = replace(unit, command=(*unit.flags.command, *extra))
    return merged if _preprocessed(unit) <= _preprocessed(merged) else unit


def _preprocessed(unit: Unit) -> set[str]:
    text = run_compiler(unit, [*unit.including(unit.headers), "-E", "-P", os.devnull]).stdout
    return {"".join(line.split()) for line in text.splitlines()} - {""}


@cache
def _is_c(unit: Unit) -> bool:
    return not syntax_errors(unit, [os.devnull])
