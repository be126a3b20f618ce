"""Makes the mutants."""

from dataclasses import replace

from core.campaign.campaign import Campaign
from core.campaign.verdict import Results


def make_mutants(campaign: Campaign, results: Results) -> Results:
    with campaign.timing.stage("generation"):
        return replace(results, verdicts=campaign.choose())
