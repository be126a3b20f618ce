"""Watched runs of long tests, each of which can stand for the runs of many mutants."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from core.campaign.judging.infections import Infections
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, campaign_of, seconds_of, watching_seconds
from core.campaign.programs import SwitchedBuild, Watching
from core.campaign.scheduler import Procedure
from core.campaign.trial import TestId, Trial
from core.mutation.mutant import Mutant
from core.mutation.schemata.notes import Notes
from core.support.grouping import grouped

Passes = Mapping[Mutant, Sequence[TestId]]
_FEWEST_MUTANTS = 2  # watching a test costs more than running it for one
_log = logging.getLogger(__name__)


class Watcher:
    def __init__(self, build: SwitchedBuild, baseline: Baseline, infections: Infections) -> None:
        self._build = build
        self._baseline = baseline
        self._infections = infections

    def on_original(self, unknown: Mapping[Mutant, Sequence[Reach]]) -> Iterator[Procedure[None]]:
        """Runs each test once. `unknown` has, for each mutant, the tests that it may or may not infect."""

        def watch(reaches: Sequence[Reach], mutants: Sequence[Mutant]) -> Procedure[None]:
            for test, notes in (yield from self._watch(reaches, mutants)).items():
                self._infections.learn(test, notes, mutants)

        pairs = ((mutant, reach) for mutant, reaches in unknown.items() for reach in reaches)
        campaigns = grouped(pairs, lambda pair: campaign_of(pair[1].test, pair[1].kind)).values()
        for campaign in sorted(campaigns, key=lambda pairs: -pairs[0][1].seconds):
            mutants = list(dict.fromkeys(mutant for mutant, _ in campaign))
            if len(mutants) >= _FEWEST_MUTANTS:
                yield watch(list({reach.test: reach for _, reach in campaign}.values()), mutants)

    def on_equal_mutants(self, infected: Mapping[Mutant, Sequence[Reach]]) -> Iterator[Procedure[Passes]]:
        """Mutants of one comparison that give the same answers throughout a test need only one run of it.

        The orders that the original met tell which to try together. The run's own notes prove which were.
        """
        infections = self._infections

        def watch(reaches: Sequence[Reach], mutants: Sequence[Mutant]) -> Procedure[Passes]:
            reversal = infections.reversal_of(mutants[0])
            passed = yield from self._watch(reaches, mutants, reversal)
            passes = {m: [t for t in passed if infections.runs_like(m, reversal, passed[t])] for m in mutants}
            _log.debug("%s: one run passes %s", mutants[0].place, [m.id for m in mutants if passes[m]])
            return passes

        alike: dict[tuple[TestId, int], list[Mutant]] = defaultdict(list)
        by_test = {reach.test: reach for reaches in infected.values() for reach in reaches}
        for mutant, reaches in infected.items():
            # An endless loop would take far longer with a watch in it.
            for reach in () if mutant.steers_loop else reaches:
                if reach.can_be_watched and (seen := infections.seen_reversal(mutant, reach)):
                    alike[reach.test, seen].append(mutant)
        for mutants, keys in grouped(alike, lambda key: tuple(alike[key])).items():
            if len(mutants) >= _FEWEST_MUTANTS:
                yield watch([by_test[test] for test, _ in keys], mutants)

    def _watch(
        self, reaches: Sequence[Reach], mutants: Sequence[Mutant], reversal: int = 0
    ) -> Procedure[dict[TestId, Notes]]:
        """The notes of the tests that did as they do on the original."""
        tests, seconds = [reach.test for reach in reaches], watching_seconds(seconds_of(reaches))
        wanted, traced = self._infections.numbers_for(mutants, tests), any(r.limits_gas for r in reaches)
        program = Watching(self._build, wanted=wanted, reversal=reversal, traced=traced)
        run = yield Trial(program, tests, self._baseline.timeout, expected_seconds=seconds)
        return {
            test: result.notes
            for test, result in run.results.items()
            if result.outcome is self._baseline.results[test].outcome and not result.short_of_gas
            if not self._infections.are_spoilt(result.notes)
        }
