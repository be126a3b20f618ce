"""Tests the pending mutants."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from core.campaign.campaign import Campaign, Interrupted
from core.campaign.executor import DryRun, Work
from core.campaign.judging.judge import Judge, judge_by_every_test
from core.campaign.prepared import PreparedProject
from core.campaign.scheduler import Procedure
from core.campaign.trial import TestId
from core.campaign.verdict import Results, Status, Verdict
from core.mutation.mutant import Mutant

_FIRST_ROUND = 64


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
    for judge, share in project.judges_for(work.mutants, may_build=not work.deadline):
        # Survivors are finished last. Against a deadline, rounds keep it from dropping mostly them.
        mutants, size = list(share), _FIRST_ROUND if work.deadline else len(share)
        with project.timing.stage("testing mutants"):
            while mutants:
                _judge_round(project, judge, work, mutants[:size])
                mutants, size = mutants[size:], 2 * size


def _judge_round(
    project: PreparedProject, judge: Judge, work: Work[Verdict], mutants: Sequence[Mutant]
) -> None:
    cleared = {mutant: frozenset(work.mutants[mutant].tests_run) for mutant in mutants}

    def step(mutant: Mutant, judging: Procedure[Verdict]) -> Procedure[None]:
        verdict = yield from project.timing.judging(judging)
        if verdict.status is Status.PENDING:
            cleared[mutant] = frozenset(verdict.tests_run)
        else:
            del cleared[mutant]
            work.done(mutant, verdict.after(work.mutants[mutant]))

    def for_all(method: Callable[[Mutant, Collection[TestId]], Procedure[Verdict]]) -> None:
        project.scheduler.gather((step(m, method(m, cleared[m])) for m in list(cleared)), work.deadline)

    if not project.options.matrix:
        for_all(judge.screen)
    with project.timing.stage("watching"):
        project.scheduler.gather(judge.watch(cleared), work.deadline)
        for passes in project.scheduler.gather(judge.test_equals(cleared), work.deadline):
            cleared |= {mutant: cleared[mutant].union(tests) for mutant, tests in passes.items()}
    if not work.deadline:  # a build cannot be cut short
        judge.narrow(cleared, project.narrowed)
    for_all(partial(judge_by_every_test, judge) if project.options.matrix else judge.judge)
