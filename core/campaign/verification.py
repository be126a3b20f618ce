"""Rechecks a fast verdict against the plain rebuild."""

from dataclasses import dataclass

from core.campaign.judge import RebuildJudge
from core.campaign.protocol import Outcome, Program, Trial
from core.campaign.scheduler import Procedure
from core.campaign.verdict import DETECTED, UNDETECTED, Verdict
from core.mutation.mutant import Mutant


@dataclass(frozen=True)
class Recheck:
    mutant: Mutant
    fast: Verdict
    rebuilt: Verdict
    by_luck: bool = False  # only one side's fuzzer found the input, which fails on both

    @property
    def agrees(self) -> bool:
        statuses = {self.fast.status, self.rebuilt.status}
        return self.by_luck or len(statuses) == 1 or statuses in ({*DETECTED}, {*UNDETECTED})


def recheck(judge: RebuildJudge, mutant: Mutant, fast: Verdict, number: int | None) -> Procedure[Recheck]:
    rebuilt = yield from judge.judge(mutant)
    by_luck = False
    if rebuilt.status in UNDETECTED:
        by_luck = yield from _also_fails(mutant.mutated(), fast)
    elif fast.status in UNDETECTED and rebuilt.killer in fast.tests_run:
        by_luck = yield from _also_fails(number or mutant.mutated(), rebuilt)
    return Recheck(mutant, fast, rebuilt, by_luck)


def _also_fails(program: Program, kill: Verdict) -> Procedure[bool]:
    if not (kill.killer and kill.counterexample):
        return False
    run = yield Trial(program, [kill.killer], counterexample=kill.counterexample)
    return kill.killer in run.results and run.results[kill.killer].outcome is Outcome.FAILED
