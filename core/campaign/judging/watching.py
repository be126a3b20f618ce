"""Runs each long test once on the original, watching the mutants that the other tests have left."""

from collections.abc import Iterator, Mapping, Sequence

from core.campaign.judging.infections import Infections
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, campaign_of, watching_seconds
from core.campaign.programs import SwitchedBuild, Watching
from core.campaign.scheduler import Procedure
from core.campaign.trial import Trial
from core.mutation.mutant import Mutant
from core.support.grouping import grouped

_FEWEST_MUTANTS = 2  # watching a test costs more than running it for one


def watch_long_tests(
    build: SwitchedBuild,
    baseline: Baseline,
    infections: Infections,
    unknown: Mapping[Mutant, Sequence[Reach]],
) -> Iterator[Procedure[None]]:
    """`unknown` has, for each mutant, the tests that it may or may not infect."""

    def watch(reaches: Sequence[Reach], mutants: Sequence[Mutant]) -> Procedure[None]:
        program = Watching(build, wanted=infections.numbers_for(mutants))
        seconds = watching_seconds(max(reach.seconds for reach in reaches))
        run = yield Trial(program, [r.test for r in reaches], baseline.timeout, expected_seconds=seconds)
        for test, result in run.results.items():
            if result.outcome is baseline.results[test].outcome and not result.short_of_gas:
                infections.learn(test, result.notes, mutants)

    pairs = ((mutant, reach) for mutant, reaches in unknown.items() for reach in reaches)
    campaigns = grouped(pairs, lambda pair: campaign_of(pair[1].test, pair[1].kind)).values()
    for campaign in sorted(campaigns, key=lambda pairs: -pairs[0][1].seconds):
        mutants = list(dict.fromkeys(mutant for mutant, _ in campaign))
        if len(mutants) >= _FEWEST_MUTANTS:
            yield watch(list({reach.test: reach for _, reach in campaign}.values()), mutants)
