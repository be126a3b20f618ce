"""Finds the contract and the function around a place in a source, with no compiler.

A report keeps the sources but not their ASTs, so this is how a reloaded mutant knows where it is.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from core.mutation.mutant import Member
from core.solidity.source import Source, Span

_TOKEN = re.compile(rb"[\w$]+|\S")
_CONTRACTS = {"abstract", "contract", "interface", "library"}
_NAMED_FUNCTIONS = {"function", "modifier"}
_UNNAMED_FUNCTIONS = {"constructor", "fallback", "receive"}
_NOT_VARIABLES = {"enum", "error", "event", "import", "pragma", "struct", "type", "using"}

_Item = tuple[str, Span]  # a token; or a whole pair of brackets, under its opening one


def member_finder(source: Source) -> Callable[[int], Member]:
    """Gives the member at an offset. It has no signature or selector, since those need types."""
    members = [Member("", "", source.span, None), *_members(source, source.span, "")]
    starts = [member.span.start for member in members]
    return lambda offset: members[bisect_right(starts, offset) - 1]


def _members(source: Source, within: Span, contract: str) -> Iterator[Member]:
    """In order. A contract's header, which can hold arguments for its bases, counts as one."""
    for items in _declarations(source, within):
        words, last = [word for word, _ in items], items[-1][1]
        span = Span(items[0][1].start, last.end)
        if words[0] in _CONTRACTS:
            name = words[2 if words[0] == "abstract" else 1]
            yield Member(name, "", Span(span.start, last.start), None)
            yield from _members(source, Span(last.start + 1, last.end - 1), name)
        elif words[0] in _NOT_VARIABLES:
            yield Member(contract, "", span, None)
        elif _is_function(words):
            name = words[1 if words[0] in _NAMED_FUNCTIONS else 0]
            yield Member(contract, name, span, last) if words[-1] == "{" else Member(contract, "", span, None)
        else:
            end_of_name = words.index("=") if "=" in words else -1
            yield Member(contract, words[end_of_name - 1], Span(span.start, last.start), None)


def _declarations(source: Source, within: Span) -> Iterator[list[_Item]]:
    items: list[_Item] = []
    for item in _items(source, within):
        items.append(item)
        words = [word for word, _ in items[:2]]
        ends_with_block = words[0] in (*_CONTRACTS, "enum", "struct") or _is_function(words)
        if item[0] == ";" or (item[0] == "{" and ends_with_block):
            yield items
            items = []


def _is_function(words: Sequence[str]) -> bool:
    """A variable's type can start with `function` too, but then no name follows."""
    if words[0] == "function":
        return words[1:2] != ["("]
    return words[0] in _NAMED_FUNCTIONS | _UNNAMED_FUNCTIONS


def _items(source: Source, within: Span) -> Iterator[_Item]:
    opened: list[re.Match[bytes]] = []
    for token in _TOKEN.finditer(source.code, *within):
        if token[0] in (b"(", b"[", b"{"):
            opened.append(token)
            continue
        first = opened.pop() if opened and token[0] in (b")", b"]", b"}") else token
        if not opened:
            yield first[0].decode(errors="replace"), Span(first.start(), token.end())
