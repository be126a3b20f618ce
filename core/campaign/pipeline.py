"""A campaign, from start to end."""

from dataclasses import replace
from functools import partial

from core.campaign.campaign import Campaign, Interrupted
from core.campaign.stages.carrying import recall_earlier, with_earlier
from core.campaign.stages.dry_run import run_without_mutants
from core.campaign.stages.equivalents import ignore_equivalents
from core.campaign.stages.generation import make_mutants
from core.campaign.stages.judging import judge_mutants
from core.campaign.stages.pinned import ignore_pinned
from core.campaign.stages.reuse import reuse_unaffected, reuse_unchanged
from core.campaign.stages.verification import verify
from core.campaign.verdict import Results

# Each takes the campaign, the dry run and the results so far, and returns new results.
STAGES = (ignore_pinned, reuse_unaffected, judge_mutants, verify, ignore_equivalents)


def run_campaign(campaign: Campaign) -> Results:
    known = campaign.store.recall_suite()
    must_build = known is None or campaign.options.equivalents
    results = replace(known or Results(), passed_before=campaign.store.recall_passed())
    try:
        if must_build:
            campaign.executor.start(results)
        results = make_mutants(campaign, results)
        results = reuse_unchanged(campaign.store, with_earlier(results, campaign.earlier))
        results = recall_earlier(results, partial(reuse_unchanged, campaign.store))
        if must_build or results.pending:
            dry_run = run_without_mutants(campaign, results)
            results = replace(results, tests=dry_run.tests, flaky=campaign.executor.flaky)
            results = recall_earlier(results, partial(reuse_unaffected, campaign, dry_run))
            for stage in STAGES:
                results = stage(campaign, dry_run, results)
    except KeyboardInterrupt as interrupt:
        latest = interrupt.results if isinstance(interrupt, Interrupted) else results
        raise Interrupted(replace(latest, seconds=campaign.timing.seconds)) from None
    return replace(results, seconds=campaign.timing.seconds)
