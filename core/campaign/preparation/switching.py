"""Gets as many mutants as will compile into the one switched build."""

import logging
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from core.campaign.programs import MutantOn, SwitchedBuild
from core.campaign.tool import Builder
from core.mutation.infection import Watch
from core.mutation.mutant import Mutant
from core.mutation.schemata.divisors import possible_divisors
from core.mutation.schemata.memory import unsafe_constants
from core.mutation.schemata.notes import Fact, Notes, joined
from core.mutation.schemata.placement import place
from core.support.grouping import grouped

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SwitchedMutants:
    """The switched build, if there is one, and how each mutant stands in it."""

    build: SwitchedBuild | None = None
    programs: Mapping[Mutant, MutantOn] = field(default_factory=dict)
    probes: Mapping[Mutant, int] = field(default_factory=dict)  # a mutant that is left out may have one too
    left_out: Mapping[Mutant, str] = field(default_factory=dict)  # why, for each one that has no program
    watches: Mapping[Watch, int] = field(default_factory=dict)
    apart: Sequence[Mutant] = ()  # those that are left out, but could have a switched build of their own

    def are_spoilt(self, notes: Notes) -> bool:
        """Whether a mutant that a watch ran has reverted, which may have sent the test another way."""
        return bool(self._spoiling) and not self._spoiling.isdisjoint(notes.facts)

    @cached_property
    def _spoiling(self) -> frozenset[int]:
        running = (number for watch, number in self.watches.items() if watch.runs_mutant is not None)
        return frozenset(joined(number, Fact.REVERTED) for number in running)


def build_switched(
    builder: Builder, mutants: Sequence[Mutant], note: Callable[[str], None], only: Set[str] | None = None
) -> SwitchedMutants:
    """`only` is given for a second build, and has the files that its tests load."""
    sources = list(builder.sources()) if any(mutant.is_in_constant for mutant in mutants) else []
    apart, divisors = unsafe_constants(mutants, sources), possible_divisors(sources)
    left_out = {mutant: "no switch fits at its place" for mutant in mutants if not mutant.slots}
    left_out |= dict.fromkeys(apart, "its switch would allocate memory, which mutated assembly could notice")
    unwatched = _running_other_mutants(mutants)
    while True:
        placement = place(mutants, left_out, unwatched, divisors)
        if not placement.probes and not placement.numbers:
            return SwitchedMutants(left_out=left_out)
        built = builder.build_switched(list(placement.sources.values()), only)
        if isinstance(built, SwitchedBuild):
            programs = {mutant: MutantOn(built, number) for mutant, number in placement.numbers.items()}
            return SwitchedMutants(built, programs, placement.probes, left_out, placement.watches, apart)
        if not placement.numbers:
            return SwitchedMutants(left_out=left_out)
        _log.debug("the switched build fails: %s", built[0].message)
        blamed, blamed_watches = placement.blame(built), placement.blame_watches(built)
        if not (blamed or blamed_watches):
            blamed_watches = set(placement.watches)
        if not (blamed or blamed_watches):
            note("The compiler does not say where the switched build fails; searching for the place")
            blamed = _search(builder, list(placement.numbers))
        unwatched |= blamed_watches
        left_out |= dict.fromkeys(blamed, "the compiler rejects its switch")


def _running_other_mutants(mutants: Sequence[Mutant]) -> set[Watch]:
    """A watch that calls a mutated function would make it seem that the tests reach more of that."""
    mutated = {mutant.member.function for mutant in mutants}
    rules = ([c.watch for c in mutant.harmless_if.conditions] for mutant in mutants if mutant.harmless_if)
    return {
        watch for rule in rules if any(mutated & (w.runs_mutant or set()) for w in rule) for watch in rule
    }


def _search(builder: Builder, placed: Sequence[Mutant]) -> set[Mutant]:
    """Bisect for a function that breaks the build. The IR pipeline's stack errors have no location."""
    functions = list(grouped(placed, lambda mutant: mutant.member).values())

    def builds_with(count: int, with_tests: bool) -> bool:
        later = {mutant for function in functions[count:] for mutant in function}
        return builder.compiles(
            list(place(placed, later, divisors=()).sources.values()), with_tests=with_tests
        )

    # The tests are most of a build, so leave them out if it fails without them too.
    with_tests = builds_with(len(functions), with_tests=False)
    good, bad = 0, len(functions)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if builds_with(middle, with_tests) else (good, middle)
    return set(functions[bad - 1] if good or builds_with(0, with_tests) else placed)
