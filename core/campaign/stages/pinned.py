"""Sets aside the mutants that would fail the tests only because a pinned hash cannot follow them."""

from core.campaign.campaign import Campaign
from core.campaign.executor import DryRun
from core.campaign.verdict import Results, Status, Verdict


def ignore_pinned(campaign: Campaign, dry_run: DryRun, results: Results) -> Results:
    for pin in dry_run.pins:
        if pin.can_follow:
            campaign.listener.note(f"{pin}; it is updated for each mutant")
        ignored = Verdict(Status.IGNORED, reason=pin.cannot_follow)
        blocked = (mutant for mutant in results.pending if pin.blocks(mutant.source.path))
        results = results.with_verdicts({m: campaign.record(m, ignored, dry_run) for m in blocked})
    return results
