"""Checks that the switch works, with the tests that each switched file carries."""

from core.campaign.programs import CanaryOn, NoMutantOn, Probing, SwitchedBuild, Watching
from core.campaign.scheduler import Scheduler
from core.campaign.tool import Runner
from core.campaign.trial import Outcome, Trial
from core.mutation.schemata import switch
from core.support.errors import UnderstudyError


def prove_switch(runner: Runner, scheduler: Scheduler, build: SwitchedBuild) -> None:
    """The canary tests must pass with the switch off, fail with it on, and log their probe."""
    canaries = runner.canaries(build)
    runs = scheduler.run(Trial(program(build), canaries) for program in (NoMutantOn, CanaryOn, Probing))
    off, on, probed = ([run.results.get(test) for test in canaries] for run in runs)
    if not (
        canaries
        and all(result and result.outcome is Outcome.PASSED for result in off)
        and all(result and result.outcome is Outcome.FAILED for result in on)
        and all(result and result.notes.probes == {switch.CANARY} for result in probed)
    ):
        log = next((run.log for run in runs if run.problem), "")
        raise UnderstudyError(
            f"switching mutants on has no effect with this test tool and these settings\n{log}".strip(),
            "Use --strategy rebuild, and please report this with the tool's version.",
        )


def can_watch(runner: Runner, scheduler: Scheduler, build: SwitchedBuild) -> bool:
    """Watching needs forge's cheatcodes, so not every tool has it."""
    canary = runner.canaries(build)[0]
    results = scheduler.run([Trial(Watching(build), [canary])])[0].results
    return canary in results and results[canary].notes.probes == {switch.CANARY}
