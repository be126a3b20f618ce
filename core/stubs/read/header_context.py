"""Reads a header after what a source puts ahead of it, if the header is not the same on its own."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from core.c.commands import Unit
from core.c.toolchain import run_compiler, syntax_errors

# In the preprocessor's output: the file that follows, and 1 if an #include has just entered it.
_LINE_MARKER = re.compile(r'# \d+ "(.*)"( 1)?[ \d]*')


@dataclass
class _View:
    # The header's code, as the preprocessor leaves it.
    lines: set[str] = field(default_factory=set)
    # The source's own includes and definitions, as far as the include that leads to the header.
    includes: list[Path] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def as_seen_by(source: Path, unit: Unit) -> Unit:
    """`unit` is a header with the flags of `source`, which includes it."""
    on_its_own = [*unit.including(unit.headers), os.devnull]
    seen = _view(unit, source, [str(source)])
    is_same = seen.lines <= _view(unit, source, on_its_own).lines
    if not seen.includes or (is_same and not syntax_errors(unit, on_its_own)):
        return unit
    is_direct = seen.includes[-1] == unit.source
    return replace(
        unit,
        command=(*unit.flags.command, *seen.flags),
        read_after=tuple(seen.includes[:-1] if is_direct else seen.includes),
        is_included=not is_direct,
    )


def _view(unit: Unit, source: Path, inputs: list[str]) -> _View:
    resolved = cache(lambda name: (unit.directory / re.sub(r'\\(["\\])', r"\1", name)).resolve())
    view, file, is_reached = _View(), Path(), False
    for line in run_compiler(unit, ["-E", "-dD", *inputs]).stdout.splitlines():
        if marker := _LINE_MARKER.fullmatch(line):
            entered = resolved(marker[1])
            if marker[2] and file == source and not is_reached and entered.is_file():
                view.includes.append(entered)
            file, is_reached = entered, is_reached or entered == unit.source
        elif file == unit.source and line.strip() and not line.startswith("#"):
            view.lines.add("".join(line.split()))
        elif file == source and not is_reached and (macro := re.match(r"#define (\S+) ?(.*)", line)):
            view.flags.append(f"-D{macro[1]}={macro[2]}")
    return view if is_reached else _View()
