"""Finds the constants that are not safe to switch.

Solidity code that reads a switched constant allocates memory. Where a mutant can leave data beyond the
free memory pointer, that would overwrite what the real mutant keeps.
"""

import re
from collections.abc import Iterable, Sequence

from core.mutation.mutant import Mutant
from core.solidity.source import Edit, Source

_FREE_POINTER = re.compile(r"\bm(?:load|store)\s*\(\s*(?:0x0*40|64|\w*(?:free|fmp)\w*)\s*[,)]", re.IGNORECASE)
_DECLARATION = re.compile(r"\bconstant\b[\w\s$]*=")


def unsafe_constants(mutants: Sequence[Mutant], project: Iterable[Source]) -> list[Mutant]:
    constants = [mutant for mutant in mutants if mutant.is_in_constant]
    members = {(mutant.source, mutant.member.span) for mutant in mutants}
    if not (constants and any(_FREE_POINTER.search(source[span]) for source, span in members)):
        return []
    read = {name for source in project for name in _read_outside_assembly(source)}
    return [m for m in constants if m.member.function in read or not m.member.is_hidden_constant]


def _read_outside_assembly(source: Source) -> Iterable[str]:
    text = source.edited(Edit(block, "") for block in source.assembly_blocks)
    return Source(source.path, _DECLARATION.sub("", text)).names
