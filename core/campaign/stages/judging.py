"""Tests the pending mutants."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from core.campaign.campaign import Campaign, Interrupted
from core.campaign.executor import DryRun, Work
from core.campaign.judging.judge import judge_by_every_test
from core.campaign.prepared import PreparedProject
from core.campaign.scheduler import Procedure
from core.campaign.verdict import Results, Status, Verdict
from core.mutation.mutant import Mutant


def judge_mutants(campaign: Campaign, dry_run: DryRun, results: Results) -> Results:
    executor, first = campaign.executor, results
    judged: dict[Mutant, Verdict] = {}
    if not (due := spread_out(results.pending)):
        return results
    total = len(due)

    def so_far() -> Results:
        campaign.store.remember_suite(first.tests, executor.flaky)
        return replace(first, flaky=executor.flaky).with_verdicts(judged)

    with campaign.listener.progress("Testing mutants", total) as show:

        def done(mutant: Mutant, verdict: Verdict) -> None:
            judged[mutant] = campaign.record(mutant, verdict, dry_run)
            show(min(len(judged), total))

        try:
            while due and not (campaign.deadline and time.monotonic() > campaign.deadline):
                executor.run(_judge, Work({m: results.verdicts[m] for m in due}, done, campaign.deadline))
                # A test that turned out to be flaky loses its kills, and those mutants are tested again.
                results = so_far()
                due = [m for m, verdict in results.verdicts.items() if verdict.killer in results.flaky]
                judged |= dict.fromkeys(due, Verdict(Status.PENDING))
                results = results.with_verdicts(judged)
        except KeyboardInterrupt:
            raise Interrupted(so_far()) from None
    return results


def spread_out(mutants: Iterable[Mutant]) -> list[Mutant]:
    """One mutant of each line, in no order, then a second of each.

    What killed one is tried first on the next, and a campaign cut short has covered the code evenly.
    """
    taken: Counter[str] = Counter()

    def turn(mutant: Mutant) -> int:
        taken[mutant.place] += 1
        return taken[mutant.place]

    return sorted(sorted(mutants, key=lambda mutant: mutant.id), key=turn)


def _judge(project: PreparedProject, work: Work[Verdict]) -> None:
    judge = project.judge

    def one(mutant: Mutant) -> Procedure[None]:
        cleared = frozenset(work.mutants[mutant].tests_run)
        if project.options.matrix:
            judging = judge_by_every_test(judge, mutant, cleared)
        else:
            judging = judge.judge(mutant, cleared)
        work.done(mutant, (yield from project.timing.judging(judging)))

    with project.timing.stage("testing mutants"):
        project.scheduler.gather(map(one, work.mutants), work.deadline)
