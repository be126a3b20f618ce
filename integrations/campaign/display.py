"""What `mutate` shows: survivors, and little else."""

import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from core.campaign.sandbox.pins import NOT_SCORED
from core.campaign.trial import TestId
from core.campaign.verdict import ERRORS, UNDETECTED, Recheck, Results, Status, Verdict, score, tally
from core.mutation.mutant import Mutant
from core.report.diff import changed_lines
from core.report.matrix import idle_and_redundant
from core.report.mutation_json import About
from core.report.survivors import survivors
from core.report.table import score_table
from core.solidity.solc import Solc
from core.support.errors import ScoreTooLow, UnderstudyError, unknown_name
from integrations.cli import console


def compilers(used: Sequence[Solc]) -> None:
    for solc in used:
        if solc.is_javascript:
            console.note(
                f"Using {solc} from npm, as no native solc of that version could be had; it is slower"
            )


def listing(mutants: Sequence[Mutant]) -> None:
    for mutant in mutants:
        before, after = (" ".join(text.split()) for text in (mutant.original, mutant.replacement))
        console.out.print(f"{mutant.id}  {mutant.place}  {mutant.operator}  {before}  ->  {after}")
    console.note(f"{len(mutants)} mutants")


def summary(results: Results, about: About, report: Path) -> None:
    for mutant, remark in survivors(results).items():
        _mutant(mutant, results.verdicts[mutant], remark)
    heading, *rows = score_table(results)
    table = Table(
        Column(heading[0], overflow="fold"),
        *(Column(h, justify="right") for h in heading[1:]),
        box=None,
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*map(Text, row))
    console.out.print("", table, "", sep="\n")
    if about.matrix:
        titles = "Tests that kill nothing", "Tests that the others make redundant"
        for title, tests in zip(titles, idle_and_redundant(results), strict=True):
            _list(title, tests)
    console.out.print(f"Mutation score: {rows[-1][-1]}    Report: {os.path.relpath(report)}", style="bold")
    counts = tally(results.verdicts.values())
    if reused := sum(verdict.is_reused for verdict in results.verdicts.values()):
        console.note(f"{reused} verdicts are from an earlier run; --fresh starts over")
    if errors := sum(counts[status] for status in ERRORS):
        console.warn(
            f"{errors} mutants failed to build or to run, so are not scored; see {report.parent / 'logs'}"
        )
    unscored = Counter(v.reason for v in results.verdicts.values() if v.status is Status.IGNORED)
    for reason in (reason for reason in unscored if reason.startswith(NOT_SCORED)):
        console.warn(f"{unscored[reason]} mutants are {reason[0].lower()}{reason[1:]}")
    for test in sorted(results.flaky):
        console.warn(f"{test} is flaky with no mutant on, so it kills nothing")


def gate(results: Results, fail_under: float | None) -> None:
    counts = tally(results.verdicts.values())
    percent = score(counts)
    if fail_under is None:
        return
    if percent is not None and percent < fail_under:
        raise ScoreTooLow(
            f"the score, {percent:.2f}%, is under {fail_under:g}%", "Write tests for the survivors."
        )
    if percent is None and counts[Status.PENDING] + counts[Status.RUNTIME_ERROR]:
        raise ScoreTooLow(
            "no mutant got a verdict, so there is no score", "Allow more time, or see the logs."
        )


def one_mutant(results: Results, about: About, mutant_id: str, folder: Path) -> None:
    by_id = {mutant.id: mutant for mutant in results.verdicts}
    if mutant_id not in by_id:
        raise unknown_name("mutant", mutant_id, by_id)
    verdict = results.verdicts[by_id[mutant_id]]
    _mutant(by_id[mutant_id], verdict)
    if verdict.reason:
        console.out.print(f"Reason: {verdict.reason}")
    if verdict.killers:
        _list("Killed by", verdict.killers)
    if verdict.reached_by or verdict.status in UNDETECTED:
        _list("Reached by", verdict.reached_by)
    console.out.print(
        f"Test it again, from the project's root:\n    {about.command.replace('{id}', mutant_id, 1)}"
    )
    if verdict.status in UNDETECTED:
        patch = shlex.quote(str((folder / "patches" / f"{mutant_id}.patch").absolute()))
        console.out.print(f"Put it in your tree, to write a test for it:\n    git apply {patch}")


def interrupted(results: Results, report: Path) -> None:
    judged = len(results.verdicts) - tally(results.verdicts.values())[Status.PENDING]
    console.warn(
        f"interrupted after {judged} of {len(results.verdicts)} mutants; the partial report is {report}"
    )


def verification(rechecks: Mapping[Mutant, Recheck]) -> None:
    if different := {mutant: recheck for mutant, recheck in rechecks.items() if not recheck.agrees}:
        listed = "".join(
            f"\n  {mutant.place} {mutant.id}: {r.fast.status}, but {r.rebuilt.status} when rebuilt"
            for mutant, r in different.items()
        )
        raise UnderstudyError(
            f"{len(different)} of {len(rechecks)} verdicts differ from the rebuild's:{listed}",
            "The report has the rebuild's for these. Use --strategy rebuild, and please report this.",
        )
    lucky = sum(recheck.by_luck for recheck in rechecks.values())
    detail = f" ({lucky} after replaying a fuzzer's counterexample)" if lucky else ""
    console.out.print(f"Verified: all {len(rechecks)} verdicts equal the rebuild's{detail}")


def _mutant(mutant: Mutant, verdict: Verdict, remark: str = "") -> None:
    details = f"  {mutant.operator}  {mutant.id}  {remark}".rstrip()
    console.out.print(
        Text.assemble((mutant.place, "bold"), "  ", (verdict.status, "yellow"), (details, "dim"))
    )
    console.diff(changed_lines(mutant), indent="    ")


def _list(title: str, tests: Sequence[TestId]) -> None:
    console.out.print(f"{title}:" + ("".join(f"\n    {test}" for test in tests) or " none"))
