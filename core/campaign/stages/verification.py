"""Rechecks some verdicts against a plain rebuild."""

from dataclasses import replace

from core.campaign.campaign import Campaign
from core.campaign.executor import DryRun, Work
from core.campaign.options import Options
from core.campaign.prepared import PreparedProject
from core.campaign.programs import Program, Rebuilt
from core.campaign.scheduler import Procedure
from core.campaign.trial import Replay, Trial
from core.campaign.verdict import DETECTED, ERRORS, UNDETECTED, Recheck, Results, Verdict
from core.mutation.generation import sample
from core.mutation.mutant import Mutant


def verify(campaign: Campaign, dry_run: DryRun, results: Results) -> Results:
    """Where the two differ, the rebuild's verdict stands. So does a kill that only its fuzzer found."""
    if not (chosen := _to_verify(results, campaign.options)):
        return results
    rechecks: dict[Mutant, Recheck] = {}
    corrected: dict[Mutant, Verdict] = {}
    with campaign.timing.stage("verifying"), campaign.listener.progress("Verifying", len(chosen)) as show:

        def done(mutant: Mutant, recheck: Recheck) -> None:
            rechecks[mutant] = recheck
            if not recheck.agrees or (recheck.by_luck and recheck.fast.status in UNDETECTED):
                corrected[mutant] = campaign.record(mutant, recheck.rebuilt, dry_run)
            show(len(rechecks))

        campaign.executor.run(_recheck, Work({mutant: results.verdicts[mutant] for mutant in chosen}, done))
    return replace(results.with_verdicts(corrected), rechecks=rechecks, flaky=campaign.executor.flaky)


def _to_verify(results: Results, options: Options) -> list[Mutant]:
    """Half from the undetected, where a wrong choice of tests would hide, and the rest from the others."""
    undetected, others = results.having(*UNDETECTED), results.having(*DETECTED, *ERRORS)
    half = -(-options.verify // 2)
    first = sample(undetected, max(half, options.verify - len(others)), options.seed)
    return first + sample(others, options.verify - len(first), options.seed)


def _recheck(project: PreparedProject, work: Work[Recheck]) -> None:
    judge = project.reference_judge

    def one(mutant: Mutant) -> Procedure[None]:
        fast, rebuild = work.mutants[mutant], Rebuilt(mutant.mutated())
        rebuilt = yield from judge.judge(mutant)
        by_luck = False
        if rebuilt.status in UNDETECTED:
            by_luck = yield from _also_fails(rebuild, fast)
        elif fast.status in UNDETECTED and rebuilt.killer in fast.tests_run:
            by_luck = yield from _also_fails(project.switched.programs.get(mutant, rebuild), rebuilt)
        work.done(mutant, Recheck(fast, rebuilt, by_luck))

    project.scheduler.gather(map(one, work.mutants))


def _also_fails(program: Program, kill: Verdict) -> Procedure[bool]:
    if not (kill.killer and kill.counterexample):
        return False
    run = yield Trial(program, [kill.killer], inputs=Replay(kill.counterexample))
    return run.fails(kill.killer)
