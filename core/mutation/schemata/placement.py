"""Places many mutants in one switched source, and traces a compiler error back to them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from core.mutation.infection import Watch
from core.mutation.mutant import Mutant
from core.mutation.schemata import switch
from core.mutation.schemata.gates import gate
from core.mutation.schemata.slots import ConstantSlot, FunctionSlot, Slot, Switch, ValueSlot, Variant
from core.mutation.schemata.watching import watched_text
from core.solidity.solc import Diagnostic
from core.solidity.source import Edit, Source, Span
from core.support.grouping import grouped

# Brackets around the text that some mutants are answerable for; removed once their offsets are known.
_OPEN, _CLOSE = f"<{switch.MARKER}:", f"{switch.MARKER}>"
_BRACKET = re.compile(rf"{_OPEN}(\d+):|{_CLOSE}".encode())
_NEEDS_PLAIN_CONSTANT = re.compile(r"direct number constants|Invalid array length|base slot")
_ASSEMBLY_NAME = re.compile(rb"[\w$.]+")

Answerable = Sequence[Mutant] | Slot  # a slot answers for its watches
_Rewrite = tuple[Span, Callable[[str], str]]


@dataclass
class Placement:
    """The switched sources, and where each mutant went in them."""

    sources: dict[str, Source] = field(default_factory=dict)
    numbers: dict[Mutant, int] = field(default_factory=dict)  # the switch position of each placed mutant
    probes: dict[Mutant, int] = field(default_factory=dict)  # logged before the mutated code can run
    watches: dict[Watch, int] = field(default_factory=dict)  # the number that each notes its facts under
    # For each file, what is answerable for an error in each span.
    regions: dict[str, list[tuple[Span, Answerable]]] = field(default_factory=dict)

    def blame(self, errors: Iterable[Diagnostic]) -> set[Mutant]:
        """The mutants of the narrowest region around each error."""
        blamed: set[Mutant] = set()
        constants = [mutant for mutant in self.numbers if mutant.is_in_constant]
        for error in errors:
            if constants and _NEEDS_PLAIN_CONSTANT.search(error.message):
                # The error is at a use of the constant, or of another that is made from it.
                blamed.update([m for m in constants if m.member.function in error.message] or constants)
                continue
            if not isinstance(answerable := self._around(error), Slot):
                blamed.update(answerable)
        return blamed

    def blame_watches(self, errors: Iterable[Diagnostic]) -> set[Watch]:
        """Those in each slot whose watched code has an error."""
        slots = [answerable for answerable in map(self._around, errors) if isinstance(answerable, Slot)]
        return {watch for watch in self.watches if watch.slot in slots}

    def _around(self, error: Diagnostic) -> Answerable:
        # Regions are listed as they close, so the first that holds the error is the narrowest.
        regions = self.regions.get(error.path, ())
        return next((found for span, found in regions if span.start <= error.offset < span.end), ())


def place(
    mutants: Iterable[Mutant],
    left_out: Collection[Mutant] = (),
    unwatched: Container[Watch] | None = None,
    divisors: Container[str] | None = None,
) -> Placement:
    """Switch every mutant that has slots and is not `left_out`. The others get a probe, where one fits.

    The watches of their rules go in too, apart from the `unwatched`; or none do, if that is None. A constant
    must not become zero if it is among the `divisors`, or if those are not known.
    """
    placement = Placement()
    numbers = count(switch.FIRST_NUMBER)
    for source, of_file in grouped(mutants, lambda mutant: mutant.source).items():
        _FilePlacer(source, placement, numbers, divisors).place(of_file, left_out, unwatched)
    return placement


class _FilePlacer:
    def __init__(
        self, source: Source, placement: Placement, numbers: Iterator[int], divisors: Container[str] | None
    ) -> None:
        self._divisors = divisors
        self._source = source
        self._placement = placement
        self._numbers = numbers
        self._library = switch.library_name(source.path)
        self._answerable: list[Answerable] = []
        self._own_numbers: list[int] = []

    def place(
        self, mutants: Sequence[Mutant], left_out: Collection[Mutant], unwatched: Container[Watch] | None
    ) -> None:
        placed = [mutant for mutant in mutants if mutant.slots and mutant not in left_out]
        # Numbered by first slot, so that one range test covers a slot's own mutants.
        for own in grouped(placed, lambda mutant: mutant.slots[0]).values():
            for mutant in own:
                self._placement.numbers[mutant] = self._number()
                if mutant.slots[0].can_probe:
                    self._placement.probes[mutant] = self._placement.numbers[own[0]]
        in_slot = defaultdict(list)
        for mutant in placed:
            for slot in dict.fromkeys(mutant.slots):
                in_slot[slot].append(mutant)
        watches = [] if unwatched is None else self._number_watches(placed, unwatched)
        watches_in = grouped(watches, lambda watch: watch.slot)
        in_slot.update({slot: [] for slot in watches_in if slot not in in_slot})
        rewrites = [
            *(self._blame_for(member.span, of) for member, of in grouped(placed, lambda m: m.member).items()),
            *self._entry_probes([mutant for mutant in mutants if mutant not in self._placement.probes]),
            *(self._at_body(watch) for watch in watches if isinstance(watch.slot, FunctionSlot)),
            *(self._fill(slot, of_slot, watches_in.get(slot, ())) for slot, of_slot in in_slot.items()),
            *((edit.span, _constantly(edit.text)) for slot in in_slot for edit in slot.common_edits),
        ]
        identities = {slot.identity for slot in in_slot if isinstance(slot, ValueSlot) and slot.identity}
        constants = {
            slot.name.encode(): slot.in_assembly([self._placement.numbers[mutant] for mutant in of_slot])
            for slot, of_slot in in_slot.items()
            if isinstance(slot, ConstantSlot)
        }
        text = _renamed_in_assembly(self._apply(rewrites), constants)
        helpers = {*map(switch.identity, identities), *(helper for w in watches for helper in w.helpers)}
        text += switch.library_source(self._source.path, helpers, self._own_numbers)
        self._record(text.encode())

    def _number(self) -> int:
        self._own_numbers.append(next(self._numbers))
        return self._own_numbers[-1]

    def _number_watches(self, mutants: Sequence[Mutant], unwatched: Container[Watch]) -> list[Watch]:
        rules = (mutant.harmless_if for mutant in mutants if mutant.harmless_if)
        wanted = dict.fromkeys(condition.watch for rule in rules for condition in rule.conditions)
        by_slot = grouped((watch for watch in wanted if watch not in unwatched), lambda watch: watch.slot)
        numbers = {watch: self._number() for of_slot in by_slot.values() for watch in of_slot}
        self._placement.watches |= numbers
        return list(numbers)

    def _watched(self, span: Span, watches: Sequence[Watch]) -> str:
        numbers = {watch: self._placement.watches[watch] for watch in watches}
        return self._bracketed(watched_text(self._source, span, numbers, self._library), watches[0].slot)

    def _at_body(self, watch: Watch) -> _Rewrite:
        condition = gate(self._library, watches=_range_of([self._placement.watches[watch]]))
        return watch.span, lambda brace: f"{brace} if ({condition}) {self._watched(watch.span, [watch])}"

    def _blame_for(self, span: Span, mutants: Sequence[Mutant]) -> _Rewrite:
        return span, lambda text: self._bracketed(text, mutants)

    def _entry_probes(self, mutants: Sequence[Mutant]) -> Iterator[_Rewrite]:
        for body, of_body in grouped(mutants, lambda mutant: mutant.member.body).items():
            inside = [mutant for mutant in of_body if body and body.holds(mutant.span)]
            if body and inside:
                number = self._number()
                self._placement.probes.update(dict.fromkeys(inside, number))
                is_open = gate(self._library, range(number, number + 1))
                probe = f"{{ if ({is_open}) {self._library}.among({number}, 1); "
                yield Span(body.start, body.start + 1), _constantly(probe)

    def _fill(self, slot: Slot, mutants: Sequence[Mutant], watches: Sequence[Watch]) -> _Rewrite:
        numbers = self._placement.numbers
        own = [numbers[mutant] for mutant in mutants if mutant.slots[0] == slot]
        noted = _range_of([self._placement.watches[watch] for watch in watches])
        tests = (
            [f"{gate(self._library, _range_of(own))} && {self._library}.among({own[0]}, {len(own)})"]
            if own
            else []
        )
        watched, on_entry = [], ""
        if watches and isinstance(slot, FunctionSlot):
            on_entry = f"if ({gate(self._library, watches=noted)}) {self._library}.enter({noted[0]}); "
        elif watches:
            # The last variant is the one that runs if no mutant is on.
            watched = [Variant(0, self._watched(slot.span, watches))]
            asking = f"{self._library}.amongOrWatched({own[0] if own else 0}, {len(own)})"
            tests = [f"{gate(self._library, _range_of(own), noted)} && {asking}"]
        tests += [f"{self._library}.on({numbers[m]})" for m in mutants if m.slots[0] != slot]
        variants = []
        for mutant in mutants:
            edits = [edit for edit, its in zip(mutant.edits, mutant.slots, strict=True) if its == slot]
            text = slot.variant(self._source.edited([*edits, *slot.common_edits], slot.span))
            if isinstance(slot, ConstantSlot) and (self._divisors is None or slot.name in self._divisors):
                text += slot.rejecting_zero
            variants.append(Variant(numbers[mutant], self._bracketed(text, [mutant])))
        guard = Switch(self._library, " || ".join(tests), on_entry)
        return slot.span, lambda original: self._bracketed(
            slot.fill(original, variants + watched, guard), mutants
        )

    def _apply(self, rewrites: Sequence[_Rewrite]) -> str:
        """Rewrite spans that nest or are apart, the inner ones first."""
        done: list[Edit] = []
        outer_first = sorted(rewrites, key=lambda rewrite: (-rewrite[0].end, rewrite[0].start))
        for span, rewrite in reversed(outer_first):
            inner = []
            while done and span.holds(done[-1].span):
                inner.append(done.pop())
            done.append(Edit(span, rewrite(self._source.edited(inner, span))))
        return self._source.edited(done)

    def _bracketed(self, text: str, answerable: Answerable) -> str:
        self._answerable.append(answerable)
        return f"{_OPEN}{len(self._answerable) - 1}:{text}{_CLOSE}"

    def _record(self, bracketed: bytes) -> None:
        regions, opened, removed = [], [], 0
        for found in _BRACKET.finditer(bracketed):
            offset = found.start() - removed
            removed += len(found[0])
            if found[1]:
                opened.append((offset, self._answerable[int(found[1])]))
            else:
                start, answerable = opened.pop()
                regions.append((Span(start, offset), answerable))
        path = self._source.path
        self._placement.regions[path] = regions
        self._placement.sources[path] = Source(path, _BRACKET.sub(b"", bracketed).decode())


def _renamed_in_assembly(text: str, replacements: Mapping[bytes, str]) -> str:
    """Works on the finished text, because the mutants' copies of assembly use the names too."""
    if not replacements:
        return text
    source = Source("", text)
    names = (
        name for block in source.assembly_blocks for name in _ASSEMBLY_NAME.finditer(source.code, *block)
    )
    return source.edited(Edit(Span(*n.span()), replacements[n[0]]) for n in names if n[0] in replacements)


def _range_of(consecutive: Sequence[int]) -> range:
    return range(consecutive[0], consecutive[-1] + 1) if consecutive else range(0)


def _constantly(text: str) -> Callable[[str], str]:
    return lambda _: text
