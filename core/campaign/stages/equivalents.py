"""Takes out of the score the survivors that compile to the original's bytecode."""

from dataclasses import replace

from core.campaign.campaign import Campaign
from core.campaign.executor import DryRun, Work
from core.campaign.prepared import PreparedProject
from core.campaign.verdict import UNDETECTED, Results, Status
from core.mutation.mutant import Mutant
from core.support.workers import threads

_REASON = "Equivalent: the optimised bytecode is the same."


def ignore_equivalents(campaign: Campaign, dry_run: DryRun, results: Results) -> Results:
    """The store keeps them as survivors, since a later run may not ask for this."""
    if not campaign.options.equivalents:
        return results
    survivors = {mutant: results.verdicts[mutant] for mutant in results.having(*UNDETECTED)}
    proofs: dict[Mutant, bool] = {}
    with (
        campaign.timing.stage("proving equivalents"),
        campaign.listener.progress("Comparing bytecode", len(survivors)) as show,
    ):

        def done(mutant: Mutant, is_equivalent: bool) -> None:
            proofs[mutant] = is_equivalent
            show(len(proofs))

        campaign.executor.run(_prove, Work(survivors, done))
    return results.with_verdicts(
        {m: replace(survivors[m], status=Status.IGNORED, reason=_REASON) for m in survivors if proofs[m]}
    )


def _prove(project: PreparedProject, work: Work[bool]) -> None:
    with threads(project.options.jobs) as pool:
        proofs = pool.map(project.prover.is_equivalent, work.mutants)
        for mutant, is_equivalent in zip(work.mutants, proofs, strict=True):
            work.done(mutant, is_equivalent)
