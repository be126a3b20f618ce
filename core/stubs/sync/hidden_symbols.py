"""Finds the symbols that a stub lacks because an #if, repeated from its source, is false in its header."""

import re
from pathlib import Path

from core.c.toolchain import run_compiler, toolchain_of
from core.stubs.read.outline import Chunk, identifiers
from core.stubs.read.source import ParsedSource
from core.stubs.render.header_records import PREINCLUDED
from core.stubs.sync.configurations import SymbolTable


def hidden_by_conditions(source: ParsedSource, table: SymbolTable, header: Path) -> list[str]:
    """A message for each of this configuration's symbols that the compiler skips in the stub's header."""
    unit = source.unit
    guarded = [entry for entry, _ in table.current if source.origins[entry.origin].conditions]
    homes = {source.origins[entry.origin] for entry in guarded}
    if not _may_be_hidden(source, homes) or not toolchain_of(unit).installed:
        return []
    flags = [f"-D{name}" for name in (PREINCLUDED, *table.selectors)] + unit.including(source.headers)
    answer = run_compiler(unit, [*flags, "-iquote", str(unit.source.parent), "-E", "-dM", str(header)])
    defined = set(re.findall(r"#define (UTBOT_HAS_\S+)", answer.stdout))
    return [
        f"{unit.source}: {entry.name} has no stub: "
        f"in {header.name}, `{source.origins[entry.origin].conditions[-1]}` or an #if around it is false"
        for entry in guarded
        if not answer.returncode and entry.guard.isascii() and entry.guard not in defined
    ]


def _may_be_hidden(source: ParsedSource, homes: set[Chunk]) -> bool:
    """Whether to ask the compiler. A condition on flags and headers alone also holds in the stub."""
    tested = identifiers(" ".join({line for home in homes for line in home.conditions}))
    own_macros = {chunk.name for chunk in source.chunks if chunk.directive in ("define", "undef")}
    is_unsure = source.unit.is_header or "__cplusplus" in tested or not tested.isdisjoint(own_macros)
    return bool(homes) and is_unsure
