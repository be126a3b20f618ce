"""Chooses the tests for a mutant, and the order most likely to kill it cheaply."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from core.campaign.protocol import TestId
from core.campaign.reach import Reach, Trust
from core.mutation.mutant import Mutant
from core.solidity.outline import Place

_WORTH_A_GLANCE = 3  # times the cost of a brief run
_ODDS_AFTER_A_GLANCE = 0.1
STARTING_SECONDS = 0.2  # about what starting the test tool costs


@dataclass(frozen=True)
class Plan:
    tests: Sequence[Reach]
    reached_by: Sequence[TestId]  # those that lead to the mutated code


class Attempt(NamedTuple):
    """A run of a test. A brief one can kill a mutant, but only a full one can clear it."""

    test: TestId
    is_brief: bool
    seconds: float
    odds: float
    reach: Reach


def attempts(reaches: Iterable[Reach]) -> Iterator[Attempt]:
    """A fuzzer that kills mostly does so with its first inputs, so a long one gets a glance first."""
    for reach in reaches:
        brief = reach.brief_seconds
        if brief and reach.seconds > _WORTH_A_GLANCE * (brief + 0.002):
            yield Attempt(reach.test, True, brief, 1, reach)
            yield Attempt(reach.test, False, reach.seconds, _ODDS_AFTER_A_GLANCE, reach)
        else:
            yield Attempt(reach.test, False, reach.seconds, 1, reach)


class Selector:
    def __init__(
        self,
        reaches: Sequence[Reach],
        probes: Mapping[Mutant, int],
        can_share: Callable[[TestId], bool],
        reading_address_bits: Container[Place],
    ) -> None:
        """`can_share` tells whether a test can run in one process with other mutants' tests."""
        self.can_share = cache(can_share)
        self._reaches = reaches
        self._probes = probes
        self._reading_address_bits = reading_address_bits
        self._plans: dict[Hashable, Plan] = {}
        self._kills: dict[Hashable, Counter[TestId]] = defaultdict(Counter)

    def plan(self, mutant: Mutant) -> Plan:
        key = self._probes.get(mutant), mutant.declaration, mutant.only_logs
        if key not in self._plans:
            runners = {reach.test for reach in self._reaches if self._runs(reach, mutant)}
            tests = [r for r in self._reaches if r.test in runners or self._may_notice(r, mutant)]
            if mutant.declaration in self._reading_address_bits:
                # Its outcome may turn on a CREATE2 address, which only the real code gives.
                tests = [replace(r, trust=Trust.NONE) if r.footprint.hashes_code else r for r in tests]
            if mutant.only_logs:
                tests = [r for r in tests if r.footprint.reads_logs or r.trust is not Trust.FULL]
            self._plans[key] = Plan(tests, sorted(runners))
        return self._plans[key]

    def ranked(self, mutant: Mutant, waiting: Iterable[Attempt]) -> list[Attempt]:
        probe = self._probes.get(mutant)
        on_same_line, in_same_function = self._kills[mutant.place], self._kills[mutant.home]
        function = mutant.home.function.strip("_").lower()

        def cost_per_kill(attempt: Attempt) -> float:
            test = attempt.test
            is_named_after = function in test.name.lower() or function in test.suite.lower()
            odds = 1 + 30 * on_same_line.get(test, 0) + 5 * in_same_function.get(test, 0) + 5 * is_named_after
            was_seen = probe is None or probe in attempt.reach.probes
            cost = attempt.seconds + (0.001 if self.can_share(test) else STARTING_SECONDS)
            return cost / (odds * attempt.odds) * (1 if was_seen else 20)

        return sorted(waiting, key=cost_per_kill)

    def remember_kill(self, mutant: Mutant, test: TestId) -> None:
        self._kills[mutant.place][test] += 1
        self._kills[mutant.home][test] += 1

    def _runs(self, reach: Reach, mutant: Mutant) -> bool:
        probe = self._probes.get(mutant)
        if probe in reach.probes:
            return True
        probes_tell_all = probe is not None and reach.is_complete and not reach.is_sample
        return not probes_tell_all and mutant.declaration in reach.footprint.named

    def _may_notice(self, reach: Reach, mutant: Mutant) -> bool:
        """Whether a mutant could fail a test that is not known to run it."""
        if reach.sees_unreached_code:
            return mutant.source.path in reach.footprint.files
        is_unprobed = mutant not in self._probes or not reach.is_complete
        return is_unprobed and mutant.declaration in reach.footprint.callable
