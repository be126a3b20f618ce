"""Decides which symbols a stub holds: this configuration's, and those that others still need."""

from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

from core.c.checksums import stored_fingerprint
from core.stubs.read.outline import identifiers
from core.stubs.read.source import Source
from core.stubs.render.definitions import owned_names, render

# One line of source can expand to different symbols in two configurations, with no #if to tell them
# apart. The first is then compiled by default, and the others on request.
Variant = Literal["", "default", "other"]


@dataclass(frozen=True)
class Entry:
    """One symbol of a stub, as its header records it."""

    name: str
    # 1, unless the name has several definitions.
    number: int
    origin: str
    signature: str
    # Fingerprints of the definitions as generated, to tell an edited one.
    pristine: tuple[str, ...]
    declarations: tuple[str, ...]
    guarded: bool = False
    variant: Variant = ""

    @property
    def key(self) -> str:
        return self.name if self.number == 1 else f"{self.name}__{self.number}"

    @property
    def names(self) -> list[str]:
        """What its stub defines. A person may use the other `_symbolic` names for helpers."""
        declared = identifiers(" ".join(self.declarations)) | {self.name}
        return [name for name in owned_names(self.name) if name in declared]

    @property
    def claim(self) -> str:
        return f"{self.name} {self.signature}"

    @property
    def guard(self) -> str:
        return f"UTBOT_HAS_{self.key}"

    @property
    def selector(self) -> str:
        return f"UTBOT_{'WITHOUT' if self.variant == 'default' else 'WITH'}_{self.key}"


@dataclass
class Roster:
    current: list[tuple[Entry, dict[str, str]]] = field(default_factory=list)
    # Entries of other configurations. Their text is left alone.
    dormant: list[Entry] = field(default_factory=list)
    # What this configuration must define to compile its own variants.
    selectors: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        return [*(entry for entry, _ in self.current), *self.dormant]


@dataclass(frozen=True)
class Configuration:
    """What one configuration of a source compiles."""

    claims: set[str]
    active: set[str]

    @classmethod
    def of(cls, source: Source) -> "Configuration":
        claims = {f"{symbol.name} {stored_fingerprint(symbol.signature)}" for symbol, _ in source.symbols}
        return cls(claims, source.active)

    def lacks(self, entry: Entry, source: Source) -> bool:
        """Whether it reads the entry's line of source, and gets no such symbol from it."""
        is_read = entry.origin in self.active or not source.origins[entry.origin].conditions
        return is_read and entry.claim not in self.claims


def update_roster(
    source: Source, before: list[Entry], own_claims: set[str], others: list[Configuration]
) -> Roster:
    """`own_claims` are the symbols that this configuration had last time."""
    other_claims = {claim for other in others for claim in other.claims}
    fresh = []
    for symbol, origin in source.symbols:
        rendered = render(symbol)
        pristine = tuple(map(stored_fingerprint, rendered.definitions.values()))
        signature = stored_fingerprint(symbol.signature)
        entry = Entry(symbol.name, 0, origin, signature, pristine, tuple(rendered.declarations))
        fresh.append((entry, rendered.definitions))

    roster, produced = Roster(), {(entry.claim, entry.origin) for entry, _ in fresh}
    same, contested = {}, set()
    changed: dict[str, list[Entry]] = {}
    for old in _rehomed(before, source):
        if (old.claim, old.origin) in produced:
            same[old.claim] = old
        elif old.origin not in source.origins:
            changed.setdefault(old.name, []).append(old)
        elif old.origin not in source.active and source.origins[old.origin].conditions:
            roster.dormant.append(replace(old, guarded=True))
        elif old.claim in other_claims or (old.variant and old.claim not in own_claims):
            old = replace(old, guarded=True, variant=old.variant or "default")
            roster.dormant.append(old)
            contested.add(old.origin)
            if old.variant == "default":
                roster.selectors.append(old.selector)
        else:
            changed.setdefault(old.name, []).append(old)

    taken = {old.key for old in roster.dormant}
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
        roster.current.append((entry, definitions))
        if variant == "other":
            roster.selectors.append(entry.selector)
    return roster


def _rehomed(entries: list[Entry], source: Source) -> list[Entry]:
    """Follows definitions that changed, or moved, under an #if that this configuration skips."""
    defined = {symbol.name for symbol, _ in source.symbols}
    moved: dict[Entry, str] = {}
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
