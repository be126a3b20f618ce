"""Hand-written mutants: a source, and the same source as a patch left it."""

from itertools import takewhile

from core.mutation import stakes
from core.mutation.members import member_finder
from core.mutation.mutant import PATCH, Mutant
from core.mutation.subject import Subject, Topic
from core.solidity.source import Edit, Source, Span, tokens
from core.support.hashing import digest


def patch_mutant(name: str, source: Source, patched: str) -> Mutant:
    """It spans the lines from the first change to the last. They may be in any number of functions."""
    old, new = source.data.split(b"\n"), patched.encode().split(b"\n")
    # Each side keeps a line, so that the mutant has a place and its diff has no empty side.
    most = min(len(old), len(new)) - 1
    head = min(most, _shared(old, new))
    tail = min(most - head, _shared(old[::-1], new[::-1]))
    start = sum(len(line) + 1 for line in old[:head])
    before, after = (b"\n".join(lines[head : len(lines) - tail]).decode() for lines in (old, new))
    span = Span(start, start + len(before.encode()))
    member = member_finder(source)(span.end - len(before.lstrip().encode()))
    subject = Subject(Topic.PATCH, min(map(stakes.of_text, (before.strip(), after.strip()))), name)
    identity = digest(source.path, name, tokens(before), tokens(after))
    return Mutant(identity[:10], PATCH, source, (Edit(span, after),), member, (), subject=subject)


def _shared(one: list[bytes], other: list[bytes]) -> int:
    return len(list(takewhile(bool, map(bytes.__eq__, one, other, strict=False))))
