"""Puts a mutant's tests in the order most likely to kill it cheaply."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from core.campaign.preparation.reach import Reach
from core.campaign.trial import TestId
from core.mutation.mutant import Mutant

_ODDS_AFTER_A_BRIEF_RUN = 0.1
STARTING_SECONDS = 0.2  # about what starting the test tool costs


class Attempt(NamedTuple):
    """A run of a test. A brief one can kill a mutant, but only a full one can clear it."""

    test: TestId
    is_brief: bool
    seconds: float
    odds: float
    reach: Reach


def attempts(reaches: Iterable[Reach]) -> Iterator[Attempt]:
    """A fuzzer that kills mostly does so with its first inputs, so a long one gets a brief run first."""
    for reach in reaches:
        if reach.brief_seconds:
            yield Attempt(reach.test, True, reach.brief_seconds, 1, reach)
            yield Attempt(reach.test, False, reach.seconds, _ODDS_AFTER_A_BRIEF_RUN, reach)
        else:
            yield Attempt(reach.test, False, reach.seconds, 1, reach)


class Ranker:
    """Learns from each kill. The order never changes a verdict, only its cost."""

    def __init__(self, probes: Mapping[Mutant, int], sharing: Container[TestId]) -> None:
        self._probes = probes
        self._sharing = sharing
        self._kills: dict[Hashable, Counter[TestId]] = defaultdict(Counter)

    def can_share(self, test: TestId) -> bool:
        return test in self._sharing

    def ranked(self, mutant: Mutant, waiting: Iterable[Attempt]) -> list[Attempt]:
        probe = self._probes.get(mutant)
        on_same_line, in_same_function = self._kills[mutant.place], self._kills[mutant.member]
        function = mutant.member.function.strip("_").lower()

        def cost_per_kill(attempt: Attempt) -> float:
            test = attempt.test
            is_named_after = function in test.name.lower() or function in test.suite.lower()
            odds = 1 + 30 * on_same_line.get(test, 0) + 5 * in_same_function.get(test, 0) + 5 * is_named_after
            was_seen = probe is None or probe in attempt.reach.probes
            cost = attempt.seconds + (0.001 if test in self._sharing else STARTING_SECONDS)
            return cost / (odds * attempt.odds) * (1 if was_seen else 20)

        return sorted(waiting, key=cost_per_kill)

    def remember_kill(self, mutant: Mutant, test: TestId) -> None:
        self._kills[mutant.place][test] += 1
        self._kills[mutant.member][test] += 1
