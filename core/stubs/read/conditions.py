"""A stub repeats the #if lines of its source. These keep one from hiding a symbol that the source has."""

import re
from collections.abc import Mapping
from pathlib import Path

from core.c.toolchain import run_compiler, toolchain_of
from core.stubs.read.outline import BRANCHES, OPENERS, Chunk, identifiers
from core.stubs.read.source import Source
from core.stubs.render.header_records import PREINCLUDED
from core.stubs.sync.configurations import Roster

_CONDITIONALS = (*OPENERS, *BRANCHES, "endif")


def with_lasting_conditions(chunks: list[Chunk], last_set: Mapping[str, float]) -> list[Chunk]:
    """Leaves out each conditional that tests a macro which is set later, as an include guard does.

    The stub of a header repeats the conditionals after the whole header, when those would be false.
    """
    conditionals: dict[Chunk, list[Chunk]] = {}
    enclosing: dict[Chunk, list[Chunk]] = {}
    opened: list[Chunk] = []
    for chunk in chunks:
        if chunk.directive in OPENERS:
            opened.append(chunk)
        enclosing[chunk] = opened.copy()
        if opened and chunk.directive in _CONDITIONALS:
            conditionals.setdefault(opened[-1], []).append(chunk)
            if chunk.directive == "endif":
                opened.pop()
    dropped = set()
    for opener, lines in conditionals.items():
        tested = identifiers(" ".join(line.code for line in lines))
        if any(last_set.get(name, -1) > opener.start for name in tested):
            dropped.update(lines)
    for chunk in chunks:
        pairs = zip(chunk.conditions, enclosing[chunk], strict=False)
        chunk.conditions = tuple(condition for condition, opener in pairs if opener not in dropped)
    return [chunk for chunk in chunks if chunk not in dropped]


def hidden_by_conditions(source: Source, roster: Roster, header: Path) -> list[str]:
    """A message for each of this configuration's symbols that the compiler skips in the stub's header."""
    unit = source.unit
    guarded = [entry for entry, _ in roster.current if source.origins[entry.origin].conditions]
    homes = {source.origins[entry.origin] for entry in guarded}
    if not _in_doubt(source, homes) or not toolchain_of(unit).installed:
        return []
    flags = [f"-D{name}" for name in (PREINCLUDED, *roster.selectors)] + unit.including(source.headers)
    answer = run_compiler(unit, [*flags, "-iquote", str(unit.source.parent), "-E", "-dM", str(header)])
    defined = set(re.findall(r"#define (UTBOT_HAS_\S+)", answer.stdout))
    return [
        f"{unit.source}: {entry.name} has no stub: "
        f"in {header.name}, `{source.origins[entry.origin].conditions[-1]}` or an #if around it is false"
        for entry in guarded
        if not answer.returncode and entry.guard.isascii() and entry.guard not in defined
    ]


def _in_doubt(source: Source, homes: set[Chunk]) -> bool:
    """Asking takes time. A condition holds if it tests only flags and headers, which the stub has too."""
    tested = identifiers(" ".join({line for home in homes for line in home.conditions}))
    own_macros = {chunk.name for chunk in source.chunks if chunk.directive in ("define", "undef")}
    is_unsure = source.unit.is_header or "__cplusplus" in tested or not tested.isdisjoint(own_macros)
    return bool(homes) and is_unsure


def conditions_hold(chunk: Chunk, chunks: list[Chunk], offset: int) -> bool:
    """False if the chunk began in a branch that ends before the offset, as one with a C++ brace may."""
    between = (c for c in chunks if chunk.start < c.start < offset and c.directive in (*BRANCHES, "endif"))
    return all(c.conditions[: len(chunk.conditions)] == chunk.conditions for c in between)
