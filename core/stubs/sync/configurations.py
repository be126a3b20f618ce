"""Decides which symbols a stub holds: this configuration's, and those that others still need."""

from dataclasses import dataclass, field, replace
from itertools import count

from core.c.checksums import stored_fingerprint
from core.stubs.read.source import ParsedSource
from core.stubs.render.definitions import render
from core.stubs.render.entries import StubEntry, Variant


@dataclass
class SymbolTable:
    """The symbols that one stub will hold after a sync."""

    # This configuration's entries, each with its definitions as they would be generated.
    current: list[tuple[StubEntry, dict[str, str]]] = field(default_factory=list)
    # Entries of other configurations. Their text is left alone.
    inactive: list[StubEntry] = field(default_factory=list)
    # What this configuration must define to compile its own variants.
    selectors: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[StubEntry]:
        return [*(entry for entry, _ in self.current), *self.inactive]


@dataclass(frozen=True)
class Configuration:
    """What one configuration of a source compiles."""

    claims: set[str]
    active: set[str]

    @classmethod
    def of(cls, source: ParsedSource) -> Configuration:
        claims = {f"{symbol.name} {stored_fingerprint(symbol.signature)}" for symbol, _ in source.symbols}
        return cls(claims, source.active)

    def lacks(self, entry: StubEntry, source: ParsedSource) -> bool:
        """Whether it reads the entry's line of source, and gets no such symbol from it."""
        is_read = entry.origin in self.active or not source.origins[entry.origin].conditions
        return is_read and entry.claim not in self.claims


def choose_symbols(
    source: ParsedSource, before: list[StubEntry], own_claims: set[str], others: list[Configuration]
) -> SymbolTable:
    """`own_claims` are the symbols that this configuration had last time."""
    other_claims = {claim for other in others for claim in other.claims}
    fresh = []
    for symbol, origin in source.symbols:
        rendered = render(symbol)
        pristine = tuple(map(stored_fingerprint, rendered.definitions.values()))
        signature = stored_fingerprint(symbol.signature)
        entry = StubEntry(symbol.name, 0, origin, signature, pristine, tuple(rendered.declarations))
        fresh.append((entry, rendered.definitions))

    table, produced = SymbolTable(), {(entry.claim, entry.origin) for entry, _ in fresh}
    # Contested origins give another symbol in another configuration.
    same, contested = {}, set()
    changed: dict[str, list[StubEntry]] = {}
    for old in _with_moved_origins(before, source):
        if (old.claim, old.origin) in produced:
            same[old.claim] = old
        elif old.origin not in source.origins:
            changed.setdefault(old.name, []).append(old)
        elif old.origin not in source.active and source.origins[old.origin].conditions:
            table.inactive.append(replace(old, guarded=True))
        elif old.claim in other_claims or (old.variant and old.claim not in own_claims):
            old = replace(old, guarded=True, variant=old.variant or "default")
            table.inactive.append(old)
            contested.add(old.origin)
            if old.variant == "default":
                table.selectors.append(old.selector)
        else:
            changed.setdefault(old.name, []).append(old)

    taken = {old.key for old in table.inactive}
    for entry, definitions in fresh:
        earlier = same.get(entry.claim) or min(
            changed.get(entry.name, []), key=lambda old: old.claim != entry.claim, default=None
        )
        numbers = (number for number in count(1) if replace(entry, number=number).key not in taken)
        number = earlier.number if earlier else next(numbers)
        variant: Variant = same[entry.claim].variant if entry.claim in same else "other"
        if variant == "other" and entry.origin not in contested:
            variant = ""
        # The other configuration's next sync would do this, and until then its stub would be stale.
        if not variant and any(other.lacks(entry, source) for other in others):
            variant = "default"
        guarded = bool(
            source.origins[entry.origin].conditions or variant or number > 1 or (earlier and earlier.guarded)
        )
        entry = replace(entry, number=number, variant=variant, guarded=guarded)
        table.current.append((entry, definitions))
        if variant == "other":
            table.selectors.append(entry.selector)
    return table


def _with_moved_origins(entries: list[StubEntry], source: ParsedSource) -> list[StubEntry]:
    """Follows definitions that changed, or moved, under an #if that this configuration skips."""
    defined = {symbol.name for symbol, _ in source.symbols}
    moved: dict[StubEntry, str] = {}
    for name in {entry.name for entry in entries if entry.origin not in source.origins}:
        namesakes = [entry for entry in entries if entry.name == name]
        lost = [entry for entry in namesakes if entry.origin not in source.origins]
        held = {entry.origin for entry in namesakes}
        homes = [
            origin
            for origin, chunk in source.origins.items()
            if chunk.name == name and chunk.is_definition and origin not in held
        ]
        # Both lists are in reading order. If they differ in length, this configuration goes first.
        if len(homes) == len(lost) or name not in defined:
            moved |= dict(zip(lost, homes, strict=False))
    return [replace(entry, origin=moved.get(entry, entry.origin)) for entry in entries]
