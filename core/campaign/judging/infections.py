"""Tells from watched runs of the original whether a mutant can make any difference to a test."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, reduce
from operator import or_

from core.campaign.preparation.reach import Reach, Trust
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.tool import TestAnalysis
from core.campaign.trial import TestId, TestKind
from core.mutation.infection import Condition, HarmlessIf
from core.mutation.mutant import Mutant
from core.mutation.schemata.notes import Notes, joined, split

Mutants = int  # a set of them, with a bit for each
_ALL: Mutants = -1


class Infection(Enum):
    """Of one test, by one mutant."""

    UNREACHED = auto()
    HARMLESS = auto()  # it is reached, and always does what the original does
    POSSIBLE = auto()
    UNKNOWN = auto()  # not so far, and a run at full length would tell


@dataclass
class _Seen:
    """What the watched runs of one test showed."""

    reached: Mutants = 0
    noted: Mutants = 0  # some watch of theirs made a note
    infected: Mutants = 0  # by their rules
    fully_watched: Mutants = 0  # those for which the others are the whole story
    facts: dict[int, int] = field(default_factory=lambda: defaultdict(int))  # by watch; for a long test

    @property
    def not_cleared(self) -> Mutants:
        """Silence clears no mutant that was reached, in case its notes were lost."""
        return self.infected | (self.reached & self.fully_watched & ~self.noted)


class Infections:
    def __init__(self, analysis: TestAnalysis, switched: SwitchedMutants, reaches: Sequence[Reach]) -> None:
        self._switched = switched
        self.are_spoilt = switched.are_spoilt
        self._bits = {mutant: 1 << index for index, mutant in enumerate(switched.probes)}
        self._may_not_optimise = analysis.call_graph.run_by_constructors_with_immutables
        self._rules = _usable_rules(analysis, switched)
        self._behind_probe: dict[int, Mutants] = defaultdict(int)
        for mutant, probe in switched.probes.items():
            self._behind_probe[probe] |= self._bits[mutant]
        self._conditions: dict[int, list[tuple[Condition, Mutants]]] = defaultdict(list)
        for mutant, rule in self._rules.items():
            for condition in rule.conditions:
                self._conditions[switched.watches[condition.watch]].append((condition, self._bits[mutant]))
        self._infected_by = cache(self._find_infected)
        self._behind_watch = cache(lambda number: _union(bit for _, bit in self._conditions[number]))
        self._long = {reach.test for reach in reaches if reach.is_long}
        self._seen = {reach.test: _Seen() for reach in reaches}
        for reach in reaches:
            self._add(reach.test, Notes(reach.probes, reach.facts), _ALL if reach.has_every_fact else 0)

    def of(self, mutant: Mutant, reach: Reach) -> Infection:
        if mutant not in self._bits or reach.sees_unreached_code:
            return Infection.POSSIBLE
        bit, seen = self._bits[mutant], self._seen[reach.test]
        if bit & (seen.not_cleared if self._rule_holds(mutant, reach) else seen.reached):
            return Infection.POSSIBLE
        if not bit & seen.fully_watched:
            return Infection.UNKNOWN if reach.can_be_watched else Infection.POSSIBLE
        return Infection.HARMLESS if bit & seen.reached else Infection.UNREACHED

    def may_differ(self, mutant: Mutant, test: TestId) -> bool:
        """By the watches alone. A test can have other reasons to run."""
        seen = self._seen[test]
        return bool(self._bits[mutant] & (seen.not_cleared | ~seen.fully_watched))

    def has_rule(self, mutant: Mutant) -> bool:
        return mutant in self._rules

    def was_reached(self, mutant: Mutant, test: TestId) -> bool:
        return bool(self._bits.get(mutant, 0) & self._seen[test].reached)

    def numbers_for(self, mutants: Collection[Mutant], tests: Collection[TestId]) -> frozenset[int]:
        """The probes and watches that can tell more about these mutants in these tests."""
        conditions = (
            c for mutant in mutants if mutant in self._rules for c in self._rules[mutant].conditions
        )
        watches = (self._switched.watches[condition.watch] for condition in conditions)
        unseen = (mutant for mutant in mutants if not all(self.was_reached(mutant, test) for test in tests))
        return frozenset([*watches, *(self._switched.probes[mutant] for mutant in unseen)])

    def learn(self, test: TestId, notes: Notes, mutants: Iterable[Mutant]) -> None:
        """From a complete run of the test in which these mutants' numbers were wanted."""
        self._add(test, notes, _union(self._bits[mutant] for mutant in mutants))

    def reversal_of(self, mutant: Mutant) -> int:
        """As a note: the comparison that it changes, and on which orders. Zero if it does anything else."""
        conditions = self._rules[mutant].conditions if mutant in self._rules else ()
        reversals = [
            joined(self._switched.watches[c.watch], c.reversed_on) for c in conditions if c.reversed_on
        ]
        return reversals[0] if len(reversals) == 1 else 0

    def seen_reversal(self, mutant: Mutant, reach: Reach) -> int:
        """The same, with only the orders that the original has met in this long test."""
        number, orders = split(self.reversal_of(mutant))
        met = orders & self._seen[reach.test].facts.get(number, 0)
        return joined(number, met) if met and self._rule_holds(mutant, reach) else 0

    def runs_like(self, mutant: Mutant, reversal: int, notes: Notes) -> bool:
        """Whether it would have done just what a watched run with this reversal did."""
        (number, orders), (_, own) = split(reversal), split(self.reversal_of(mutant))
        compared = [split(note)[1] for note in notes.facts if split(note)[0] == number]
        others = (note for note in notes.facts if split(note)[0] != number)
        is_infected = self._bits[mutant] & _union(map(self._infected_by, others))
        return bool(compared) and not is_infected and not any(facts & (orders ^ own) for facts in compared)

    def _add(self, test: TestId, notes: Notes, fully_watched: Mutants) -> None:
        seen = self._seen[test]
        seen.reached |= _union(self._behind_probe[probe] for probe in notes.probes)
        seen.infected |= _union(map(self._infected_by, notes.facts))
        seen.noted |= _union(self._behind_watch(split(note)[0]) for note in notes.facts)
        seen.fully_watched |= fully_watched
        for number, facts in map(split, notes.facts if test in self._long else ()):
            seen.facts[number] |= facts

    def _find_infected(self, note: int) -> Mutants:
        number, facts = split(note)
        return _union(bit for condition, bit in self._conditions[number] if not condition.holds(facts))

    def _rule_holds(self, mutant: Mutant, reach: Reach) -> bool:
        """A rule speaks of values and effects. Some tests can see more than those."""
        rule, footprint = self._rules.get(mutant), reach.footprint
        if rule is None or reach.trust is not Trust.FULL:
            return False
        # A watch takes more gas than any harmless mutant, so it is enough that traces show no shortage.
        if mutant.declaration in footprint.gas_limited and not reach.limits_gas:
            return False
        # Only running it shows that a constructor still succeeds, and unit tests do that cheaply.
        if mutant.declaration in self._may_not_optimise and reach.kind is TestKind.UNIT:
            return False
        return not (footprint.records_reads or (rule.drops_calls and footprint.counts_calls))


def _usable_rules(analysis: TestAnalysis, switched: SwitchedMutants) -> dict[Mutant, HarmlessIf]:
    checking = analysis.call_graph.checking_modifiers()
    # There, a dropped call may be the one that a `prank` or an `expectRevert` was waiting for.
    inside_tests = analysis.call_graph.called_internally_from(analysis.is_test_code)
    return {
        mutant: rule
        for mutant in switched.probes
        if (rule := mutant.harmless_if)
        and rule.conditions
        and all(condition.watch in switched.watches for condition in rule.conditions)
        and (not rule.drops_modifier or rule.drops_modifier in checking)
        and not (rule.drops_calls and mutant.declaration in inside_tests)
    }


def _union(sets: Iterable[Mutants]) -> Mutants:
    return reduce(or_, sets, 0)
