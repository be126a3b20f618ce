"""Decides what is real and what is a stub, for `utbot_add_stubs()` and generated tests alike.

`TestScope` says whether a source is compiled itself or replaced by its stub. Several of the files that
result may define one symbol, and `LinkPlan` says whose definition the test gets.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path


class Precedence(IntEnum):
    """Where a symbol's definition comes from. The first of these that has the symbol wins."""

    REAL = 1  # a strong definition in the project's real code
    SOURCE_STUB = 2
    HEADER_STUB = 3  # of a header that the test names
    WEAK_DEFAULT = 4  # a weak definition in the project's real code
    LIBRARY = 5  # outside the project, such as the C library or the test framework
    # Of a header that a named one includes. Nobody asked for it, so it replaces nothing that can be linked.
    PART_STUB = 6
    MISSING = 7  # a link error, or in a generated test a stand-in


_STUBS = Precedence.SOURCE_STUB, Precedence.HEADER_STUB, Precedence.PART_STUB


@dataclass(frozen=True)
class TestScope:
    """The code that a test exercises: whole libraries, and single sources."""

    libraries: Collection[str]
    sources: Collection[Path] = ()
    use_stubs: bool = True

    def covers(self, library: str, source: Path) -> bool:
        return library in self.libraries or source in self.sources

    def is_real(self, library: str, source: Path) -> bool:
        return self.covers(library, source) or not self.use_stubs


@dataclass(frozen=True)
class Provider:
    """Something that defines symbols: one object, several of a kind, or outside libraries."""

    precedence: Precedence
    symbols: frozenset[str]


class LinkPlan[AnyProvider: Provider]:
    """Who can define each symbol. Of two providers with one precedence, the first to be added wins."""

    def __init__(self, scope: TestScope, in_system: Callable[[str], bool]) -> None:
        """`in_system` tells the symbols that the test may take from the system's libraries."""
        self._scope, self._in_system = scope, in_system
        self._providers: list[AnyProvider] = []
        self._by_symbol: dict[str, list[AnyProvider]] = defaultdict(list)

    def add(self, provider: AnyProvider) -> None:
        self._providers.append(provider)
        for symbol in provider.symbols:
            self._by_symbol[symbol].append(provider)

    def winner(self, symbol: str) -> Precedence:
        best = min(self._offers(symbol), default=Precedence.MISSING)
        return Precedence.LIBRARY if best > Precedence.LIBRARY and self._in_system(symbol) else best

    def must_hide(self, symbol: str, stub: Precedence) -> bool:
        """Whether a stub that is not yet added must give up the symbol, so that the winner's is linked."""
        if symbol == "main":
            return False  # A stub's `main` is always renamed.
        return not self._scope.use_stubs or self.winner(symbol) <= stub

    def may_be_weak(self, symbol: str) -> bool:
        """Whether a stub still wins if it is weak. A weak default, or a sanitizer's `read`, would beat it."""
        return not self.has_weak_default(symbol) and not self._in_system(symbol)

    def has_weak_default(self, symbol: str) -> bool:
        return Precedence.WEAK_DEFAULT in self._offers(symbol)

    def has_stub(self, symbol: str) -> bool:
        return any(offer in _STUBS for offer in self._offers(symbol))

    def providers_for(self, symbols: Iterable[str], linked: Collection[AnyProvider]) -> list[AnyProvider]:
        """What to link next: for each symbol, its best provider that is not linked yet."""
        chosen = set()
        for symbol in symbols:
            if unlinked := [each for each in self._by_symbol.get(symbol, ()) if each not in linked]:
                chosen.add(min(unlinked, key=_precedence))
        return sorted(dict.fromkeys(each for each in self._providers if each in chosen), key=_precedence)

    def needing_stand_ins(self, undefined: Iterable[str]) -> set[str]:
        """Of the symbols that the linked providers leave undefined, those that the system may not supply."""
        return {symbol for symbol in undefined if not self._in_system(symbol)}

    def _offers(self, symbol: str) -> list[Precedence]:
        return [provider.precedence for provider in self._by_symbol.get(symbol, ())]


def _precedence(provider: Provider) -> Precedence:
    return provider.precedence
