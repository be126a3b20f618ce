"""A second switched build, with only the mutants that still need long tests.

It has no watches and few switches, so tests run on it at nearly their plain speed.
"""

from collections.abc import Mapping, Sequence

from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.canaries import prove_switch
from core.campaign.preparation.reach import Reach
from core.campaign.programs import MutantOn, NoMutantOn, SwitchedBuild
from core.campaign.scheduler import Scheduler
from core.campaign.tool import Builder, Runner
from core.campaign.trial import Brief, Trial
from core.mutation.mutant import Mutant
from core.mutation.schemata.placement import place
from core.support.grouping import grouped


def build_narrow(
    builder: Builder,
    runner: Runner,
    scheduler: Scheduler,
    baseline: Baseline,
    left: Mapping[Mutant, Sequence[Reach]],
) -> dict[Mutant, MutantOn]:
    """`left` has the tests that each mutant has yet to run. The result is empty if the build is unsound."""
    reaches = {reach.test: reach for tests in left.values() for reach in tests}
    files = frozenset[str]().union(*{reach.footprint.files for reach in reaches.values()})
    placement = place(sorted(left, key=lambda mutant: (mutant.source.path, mutant.span)), divisors=())
    build = builder.build_switched(list(placement.sources.values()), only=files)
    if not isinstance(build, SwitchedBuild):
        return {}
    prove_switch(runner, scheduler, build)
    suites = grouped(reaches, lambda test: test.whole_suite).values()
    runs = scheduler.run(Trial(NoMutantOn(build), tests, baseline.timeout, Brief()) for tests in suites)
    outcomes = {test: result.outcome for run in runs for test, result in run.results.items()}
    if outcomes != {test: baseline.results[test].outcome for test in reaches}:
        return {}
    return {mutant: MutantOn(build, number) for mutant, number in placement.numbers.items()}
