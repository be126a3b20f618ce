"""Takes over the verdicts of earlier runs that still stand."""

from core.campaign.campaign import Campaign
from core.campaign.executor import DryRun
from core.campaign.storage.store import Store
from core.campaign.verdict import Results, Status


def reuse_unchanged(store: Store, results: Results) -> Results:
    """Those that were stored for this very project. It takes no build to tell."""
    stored = {mutant: store.recall_unchanged(mutant) for mutant in results.pending}
    return results.with_verdicts(
        {m: verdict for m, verdict in stored.items() if verdict and verdict.killer not in results.flaky}
    )


def reuse_unaffected(campaign: Campaign, dry_run: DryRun, results: Results) -> Results:
    """Those whose tests depend on nothing that has changed since."""
    verdicts = {}
    for mutant in results.pending:
        if mutant.is_patch and "import" in mutant.replacement:
            continue  # the tests' fingerprints do not cover a file that only the patch imports
        evidence = campaign.evidence(mutant, dry_run)
        verdict = campaign.store.recall(mutant, evidence, needs_every_killer=campaign.options.matrix)
        # Stored again, so that the next run finds it without a build.
        is_pending = verdict.status is Status.PENDING
        verdicts[mutant] = verdict if is_pending else campaign.record(mutant, verdict, dry_run)
    return results.with_verdicts(verdicts)
