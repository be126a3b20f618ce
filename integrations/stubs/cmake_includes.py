"""The headers through which a test includes its stubs, and sees each one as the stub itself does."""

import os
import re
from functools import cache
from pathlib import Path

from core.grouping import grouped
from core.stubs import files
from core.stubs.cache import Contents, Record
from core.stubs.commands import Unit, including
from core.stubs.header_records import PREINCLUDED
from core.stubs.outcome import Outcome
from core.stubs.outline import identifiers
from core.stubs.support import RUNTIME
from core.stubs.toolchain import syntax_errors, system_name

_QUIETLY = """\
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
{}
#pragma GCC diagnostic pop"""
_AS_C = '#ifdef __cplusplus\nextern "C" {{\n#endif\n{}\n#ifdef __cplusplus\n}}\n#endif'


def write_test_headers(outcomes: list[Outcome], test: list[Unit], stubs: Path, folder: Path) -> None:
    """Writes a shortcut to each stub's header, under its path and its bare name. `test` is its sources."""
    include = folder / "include"
    shortcuts = {include / path.name: f'#include "{stubs / path.name}"\n' for path in RUNTIME.iterdir()}
    paths = {outcome.source: include / outcome.stub.header.relative_to(stubs) for outcome in outcomes}
    for outcome in outcomes:
        parts = (Path(part) for record in outcome.records.values() for part in record.parts)
        # Umbrella headers may include each other.
        guard = f"UTBOT_SHORTCUT_{files.digest(str(outcome.source))[:12]}"
        lines = [f"#ifndef {guard}", f"#define {guard}", *_shortcut(outcome, test)]
        lines += [f'#include "{paths[part]}"' for part in parts if part in paths]
        shortcuts[paths[outcome.source]] = "\n".join([*lines, "#endif", ""])
    for name, namesakes in grouped(outcomes, lambda outcome: outcome.stub.header.name).items():
        # A header that only an umbrella brought in does not take the name from another stub.
        rivals = [each for each in namesakes if not each.is_part] or namesakes
        at_top = next((each for each in rivals if paths[each.source] == include / name), None)
        if len(rivals) == 1 and not at_top:
            shortcuts[include / name] = f'#include "{paths[rivals[0].source]}"\n'
    for path in {*shortcuts, *include.glob("**/*.h"), *include.glob("**/*.hpp")}:
        files.write(path, shortcuts.get(path, ""))
    selectors = sorted({name for outcome in outcomes for name in _selectors(list(outcome.records.values()))})
    # The digest makes the same run of the build recompile the test when a stub's header changed.
    state = files.digest(Contents().of(str(outcome.stub.header) for outcome in outcomes), *shortcuts.values())
    files.write(folder / "selection.h", "".join([f"/* {state} */\n", *(f"#define {s}\n" for s in selectors)]))


def _shortcut(outcome: Outcome, test: list[Unit]) -> list[str]:
    """The stub's header, under its library's private definitions and after its forced includes."""
    unit, header = outcome.units[0], outcome.stub.header
    tested = identifiers(" ".join(re.findall(r"(?m)^\s*#\s*(?:if|elif).*", files.read(header))))
    already_forced = {name for each in test for name in each.forced_headers}
    forced = [name for name in unit.forced_headers if name not in already_forced]
    declaring = [
        f"<{name}>" if (name := system_name(Path(path), unit)) else f'"{path}"'
        for path in outcome.records[unit.identity].headers
    ]
    # Included headers may test any definition. The test keeps its own choice of assertions.
    values = {
        name: value
        for each in outcome.units
        for name, value in each.flags.macros.items()
        if name in tested or ((forced or declaring) and name != "NDEBUG")
    }
    values |= {PREINCLUDED: ""} if declaring else {}
    lines = []
    for name, value in values.items():
        bare = name.partition("(")[0]
        lines += [f'#pragma push_macro("{bare}")', f"#undef {bare}", f"#define {name} {value}"]
    ahead = [_forced_once(name, unit, test) for name in forced]
    ahead += [_once(name) for name in declaring if name not in already_forced]
    if ahead:
        text = "\n".join(ahead)
        lines.append(_QUIETLY.format(text if unit.is_cpp else _AS_C.format(text)))
    lines.append(f'#include "{header}"')
    return lines + [f'#pragma pop_macro("{name.partition("(")[0]}")' for name in values]


def _once(name: str) -> str:
    """Several stubs include it, and it may have no guard of its own."""
    guard = f"UTBOT_INCLUDED_{files.digest(name)[:12]}"
    return f"#ifndef {guard}\n#define {guard}\n#include {name}\n#endif"


def _forced_once(name: str, unit: Unit, test: list[Unit]) -> str:
    """A library's precompiled header is private to it, so it need not be valid C++."""
    cpp = next((each for each in test if each.is_cpp), None)
    flags = tuple(word for pair in unit.flags.preprocessor if pair[0] in ("-D", "-U") for word in pair)
    if cpp and not unit.is_cpp and not _is_valid(cpp, flags, tuple(unit.forced_headers)):
        return f"#ifndef __cplusplus\n{_once(name)}\n#endif"
    return _once(name)


@cache
def _is_valid(unit: Unit, flags: tuple[str, ...], headers: tuple[str, ...]) -> bool:
    return not syntax_errors(unit, [*flags, *including(name[1:-1] for name in headers), os.devnull])


def _selectors(records: list[Record]) -> set[str]:
    """A variant is visible if any of the linked targets has it."""
    return {
        name
        for record in records
        for name in record.selectors
        if name.startswith("UTBOT_WITH_") or all(name in other.selectors for other in records)
    }
