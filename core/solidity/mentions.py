"""Which routines could call which, judged by the names that they mention.

Matching on names alone errs on the safe side for overloads, overrides and calls through interfaces,
and needs no AST, which for a whole test suite would be too large to hold.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from core.solidity.source import COMMENT, STRING, Edit, Source, Span

_STRUCTURE = re.compile(
    rb"[{};]|\b(?:(?:contract|library|interface)\s+(?P<contract>[\w$]+)"
    rb"|(?:function|modifier)\s+(?P<routine>[\w$]+)|(?P<entry>receive|fallback)\s*\(|(?P<import>import)\b)"
)
_COMMENT_OR_STRING = re.compile(b"(?:" + COMMENT + b")|(" + STRING + b")", re.DOTALL)
_STRUCT = re.compile(r"\bstruct\s+[\w$]+\s*\{[^}]*\}")  # its fields may be named like functions
_ATTACHED = re.compile(r"\busing\s*\{([^}]*)\}")
_WORD = re.compile(r"[\w$]+")
FILE_LEVEL = ""


class Routine(NamedTuple):
    """A function or modifier. A contract's name stands for its constructor and initialisers."""

    path: str
    name: str


class Mentions:
    def __init__(
        self,
        read: Callable[[str], Source],
        imports: Mapping[str, Sequence[str]],
        selectors: Mapping[str, str],
    ) -> None:
        self._read = cache(read)
        self._imports = imports
        self.files = imports.keys()
        self._selectors = selectors
        self.words_in = cache(self._words_in)
        self.names_used_in = cache(self._names_used_in)
        self._routines_named = cache(self._index)

    def imported_by(self, paths: Iterable[str]) -> frozenset[str]:
        """The files, with all that they import, directly or not."""
        found: set[str] = set()
        pending = list(paths)
        while pending:
            if (path := pending.pop()) not in found:
                found.add(path)
                pending += self._imports.get(path, ())
        return frozenset(found)

    def follow(self, names: Iterable[str], scope: frozenset[str]) -> tuple[set[Routine], set[str]]:
        """The routines in `scope` that the names lead to, and every word in them."""
        index = self._routines_named(scope)
        words = {*names, FILE_LEVEL, "receive", "fallback"}
        pending = list(words)
        routines = set()
        while pending:
            for routine in index.get(pending.pop(), ()):
                routines.add(routine)
                fresh = self.words_in(routine.path)[routine.name] - words
                words |= fresh
                pending += fresh & index.keys()
        return routines, words

    def _names_used_in(self, scope: frozenset[str]) -> frozenset[str]:
        """Those that stand somewhere besides their declaration."""
        counts: Counter[str] = Counter()
        for path in scope:
            counts.update(self._read(path).names)
        return frozenset(name for name, count in counts.items() if count > 1)

    def _index(self, scope: frozenset[str]) -> dict[str, list[Routine]]:
        index = defaultdict(list)
        for path in scope:
            for name in self.words_in(path):
                index[name].append(Routine(path, name))
        return dict(index)

    def _words_in(self, path: str) -> dict[str, set[str]]:
        source = self._read(path)
        texts = defaultdict(list)
        for owner, start, end in _sections(source.code):
            # Strings stay: they name functions in encodeWithSignature and artifacts in deployCode.
            text = _COMMENT_OR_STRING.sub(lambda found: found[1] or b" ", source.data[start:end]).decode()
            if owner is None:
                for original, alias in re.findall(r"([\w$]+)\s+as\s+([\w$]+)", text):
                    texts[alias].append(original)
            elif not (text.startswith("function") and text.endswith(";")):  # a declaration runs nothing
                texts[owner].append(_ATTACHED.sub(_operators_only, _STRUCT.sub(" ", text)))
        return {owner: self._words(" ".join(parts)) for owner, parts in texts.items()}

    def _words(self, text: str) -> set[str]:
        words = set(_WORD.findall(text))
        # Assembly calls a function by a selector at either end of a hex literal.
        digits = [word[2:].lower() for word in words if word.startswith("0x")]
        ends = {end for word in digits for end in (word[:8], word[-8:].zfill(8))}
        return words | {self._selectors[end] for end in ends if end in self._selectors}


def _operators_only(using: re.Match[str]) -> str:
    """A function that is attached to a type is named where it is called, unless it is an operator."""
    return " ".join(entry for entry in using[1].split(",") if re.search(r"\bas\b", entry))


def without_routines(source: Source, names: Collection[str]) -> Source:
    """The file with the named functions taken out."""
    gone = (Edit(Span(start, end), "") for owner, start, end in _sections(source.code) if owner in names)
    return Source(source.path, source.edited(gone))


def _sections(code: bytes) -> Iterable[tuple[str | None, int, int]]:
    """Cut a file into runs of text with one owner each. An import has none."""
    owners: list[tuple[str | None, int]] = [(FILE_LEVEL, -1)]
    depth = start = 0
    for found in _STRUCTURE.finditer(code):
        owner, owner_depth = owners[-1]
        if found.lastgroup:
            if depth <= 1 and depth > owner_depth:
                yield owner, start, found.start()
                start = found.start()
                name = None if found.lastgroup == "import" else found[found.lastgroup].decode()
                owners.append((name, depth))
            continue
        depth += {b"{": 1, b"}": -1, b";": 0}[found[0]]
        if depth == owner_depth and (found[0] == b";" or owner is not None):
            yield owner, start, found.end()
            start = found.end()
            owners.pop()
    yield owners[-1][0], start, len(code)
