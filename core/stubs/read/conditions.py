"""Chooses which of a header's #if lines its stub can repeat without hiding a symbol."""

from collections.abc import Mapping

from core.stubs.read.outline import BRANCHES, OPENERS, Chunk, identifiers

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


def conditions_hold(chunk: Chunk, chunks: list[Chunk], offset: int) -> bool:
    """False if the chunk began in a branch that ends before the offset, as one with a C++ brace may."""
    between = (c for c in chunks if chunk.start < c.start < offset and c.directive in (*BRANCHES, "endif"))
    return all(c.conditions[: len(chunk.conditions)] == chunk.conditions for c in between)
