"""The headers through which a test includes its stubs, and sees each one as the stub itself does."""

import os
import re
from functools import cache
from pathlib import Path

from core.c import files
from core.c.checksums import stored_checksum
from core.c.commands import Unit
from core.c.toolchain import syntax_errors, system_name
from core.stubs.read.outline import identifiers
from core.stubs.render.header_records import PREINCLUDED
from core.stubs.runtime import SHARED_HEADERS
from core.stubs.sync.cache import SyncRecord
from core.stubs.sync.outcome import Outcome, replace_c_library
from core.support.grouping import grouped
from integrations.cmake.system_namesakes import SystemNamesakes

# A library's value of these is not applied, as it would change `assert` and the C library for the test.
_TESTS_OWN = re.compile(r"NDEBUG|_\w+_SOURCE")
_AS_C = '#ifdef __cplusplus\nextern "C" {{\n#endif\n{}\n#ifdef __cplusplus\n}}\n#endif'


def write_test_headers(
    outcomes: list[Outcome], test: list[Unit], stubs: Path, folder: Path, system_names: list[str]
) -> None:
    """Writes a shortcut to each stub's header, under its path and its bare name. `test` is its sources."""
    include = folder / "include"
    shortcuts = {include / path.name: f'#include "{stubs / path.name}"\n' for path in SHARED_HEADERS}
    paths = {outcome.source: include / outcome.stub.header.relative_to(stubs) for outcome in outcomes}
    private = SystemNamesakes(system_names, test)
    for outcome in outcomes:
        parts = (Path(part) for record in outcome.records.values() for part in record.parts)
        # Umbrella headers may include each other.
        guard = f"UTBOT_SHORTCUT_{stored_checksum(str(outcome.source))[:12]}"
        lines = [f"#ifndef {guard}", f"#define {guard}", *private.around(outcome, _shortcut(outcome, test))]
        lines += [f'#include "{paths[part]}"' for part in parts if part in paths]
        shortcuts[paths[outcome.source]] = "\n".join([*lines, "#endif", ""])
    for name, namesakes in grouped(outcomes, lambda outcome: outcome.stub.header.name).items():
        # A header that only an umbrella brought in does not take the name from another stub.
        rivals = [each for each in namesakes if not each.is_part] or namesakes
        at_top = next((each for each in rivals if paths[each.source] == include / name), None)
        if len(rivals) == 1 and not at_top:
            shortcuts[include / name] = f'#include "{paths[rivals[0].source]}"\n'
    shortcuts |= private.forwarders(outcomes, include, folder / "quoted")
    written = (path for place in (include, folder / "quoted") for path in place.rglob("*") if path.is_file())
    for path in {*shortcuts, *written}:
        files.write(path, shortcuts.get(path, ""))
    selectors = sorted({name for outcome in outcomes for name in _selectors(list(outcome.records.values()))})
    # The test includes this file, so a new checksum makes the running build recompile the test.
    headers = stored_checksum(*(stored_checksum(files.read(outcome.stub.header)) for outcome in outcomes))
    state = stored_checksum(headers, *shortcuts.values())
    lines = [f"/* {state} */", *(f"#define {selector}" for selector in selectors)]
    # The test may compile code under test itself, whose `read` must not become `__read_chk`.
    lines += ["#undef _FORTIFY_SOURCE"] * replace_c_library(outcomes)
    files.write(folder / "selection.h", "\n".join([*lines, ""]))


def _shortcut(outcome: Outcome, test: list[Unit]) -> list[str]:
    """The stub's header, under its library's private definitions and after its forced includes."""
    unit = outcome.units[0]
    already_forced = {name for each in test for name in each.forced_headers}
    ahead = [_forced_once(name, unit, test) for name in unit.forced_headers if name not in already_forced]
    for path in outcome.records[unit.identity].headers:
        name = f"<{system}>" if (system := system_name(Path(path), unit)) else f'"{path}"'
        ahead += [] if name in already_forced else [_once(name)]
    macros = _macros(outcome, test, includes_more=bool(ahead))
    lines = []
    for name, definition in macros.items():
        lines += [f'#pragma push_macro("{name}")', f"#undef {name}", definition]
    if ahead:
        # The test's warning flags were not chosen for these headers.
        text = "\n".join(ahead)
        lines += ["#pragma GCC system_header", text if unit.is_cpp else _AS_C.format(text)]
    return [*lines, f'#include "{outcome.stub.header}"', *(f'#pragma pop_macro("{name}")' for name in macros)]


def _macros(outcome: Outcome, test: list[Unit], *, includes_more: bool) -> dict[str, str]:
    """The #define of each macro that the stub's header must see as its library does. It is empty for none."""
    conditions = re.findall(r"(?m)^\s*#\s*(?:if|elif).*", files.read(outcome.stub.header))
    tested, definitions = identifiers(" ".join(conditions)), {}
    if outcome.units[0].is_header:
        definitions = {name: "" for unit in test for name in unit.flags.macros if name.isidentifier()}
        definitions[PREINCLUDED] = f"#define {PREINCLUDED}"
    for unit in outcome.units:
        definitions |= {n.partition("(")[0]: f"#define {n} {v}" for n, v in unit.flags.macros.items()}
    return {
        name: definition
        for name, definition in definitions.items()
        if name in tested or (includes_more and not _TESTS_OWN.fullmatch(name))
    }


def _once(name: str) -> str:
    """An #include inside a guard, since several stubs include the file and it may have none."""
    guard = f"UTBOT_INCLUDED_{stored_checksum(name)[:12]}"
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
    return not syntax_errors(unit, [*flags, *unit.including(name[1:-1] for name in headers), os.devnull])


def _selectors(records: list[SyncRecord]) -> set[str]:
    """A variant is visible if any of the linked targets has it."""
    return {
        name
        for record in records
        for name in record.selectors
        if name.startswith("UTBOT_WITH_") or all(name in other.selectors for other in records)
    }
