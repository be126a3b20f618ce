"""Has the executor build the project, and run its tests with no mutant on."""

from core.campaign.campaign import Campaign
from core.campaign.executor import DryRun
from core.campaign.verdict import Results


def run_without_mutants(campaign: Campaign, results: Results) -> DryRun:
    dry_run = campaign.executor.prepare(results)
    campaign.store.remember_suite(dry_run.tests, campaign.executor.flaky)
    campaign.store.remember_passed(dry_run.passed)
    return dry_run
