"""What `mutate` shows: the worst findings, and little else."""

import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from core.campaign.sandbox.pins import NOT_SCORED
from core.campaign.trial import TestId
from core.campaign.verdict import ERRORS, UNDETECTED, Recheck, Results, Status, Verdict, tally
from core.mutation.mutant import Mutant
from core.report import wording
from core.report.diff import changed_lines
from core.report.findings import Finding, findings_in
from core.report.matrix import idle_and_redundant
from core.report.mutation_json import About
from core.report.table import score_table
from core.solidity.solc import Solc
from core.support.errors import UnderstudyError, unknown_name
from integrations.cli import console

_MOST_FINDINGS = 20
_INDENT = "    "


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
    findings = findings_in(results)
    for number, finding in enumerate(findings[:_MOST_FINDINGS], 1):
        _finding(finding, f"{number}. ")
        others = len(finding.verdicts) - 1
        _mutant(finding.lead, finding.verdicts[finding.lead], f"and {others} more" if others else "")
        console.out.print()
    if rest := findings[_MOST_FINDINGS:]:
        console.out.print(
            f"{wording.count(len(rest), 'more finding')} in mutation.html: {wording.count_by_label(rest)}\n"
        )
    heading, *rows = score_table(results)
    table = Table(
        Column(heading[0], overflow="fold"),
        *(Column(h, justify="right") for h in heading[1:]),
        box=None,
        pad_edge=False,
    )
    for row in rows:
        table.add_row(*map(Text, row))
    console.out.print(table, "", sep="\n")
    if about.matrix:
        titles = "Tests that kill nothing", "Tests that the others make redundant"
        for title, tests in zip(titles, idle_and_redundant(results), strict=True):
            _list(title, tests)
    console.out.print(f"Mutation score: {rows[-1][-1]}    Report: {os.path.relpath(report)}", style="bold")
    counts = tally(results.verdicts.values())
    if reused := sum(verdict.is_reused for verdict in results.verdicts.values()):
        console.note(f"{reused} verdicts are from an earlier run; --fresh starts over")
    if kept := sum(verdict.status is not Status.PENDING for verdict in results.earlier.values()):
        console.note(f"{kept} other verdicts still hold; `understudy report` shows them too")
    if dismissed := sum(bool(verdict.dismissed) for verdict in results.verdicts.values()):
        console.note(f"{dismissed} undetected mutants are dismissed, so are not scored")
    if errors := sum(counts[status] for status in ERRORS):
        console.warn(
            f"{errors} mutants failed to build or to run, so are not scored; see {report.parent / 'logs'}"
        )
    unscored = Counter(v.reason for v in results.verdicts.values() if v.status is Status.IGNORED)
    for reason in (reason for reason in unscored if reason.startswith(NOT_SCORED)):
        console.warn(f"{unscored[reason]} mutants are {reason[0].lower()}{reason[1:]}")
    for test in sorted(results.flaky):
        console.warn(f"{test} is flaky with no mutant on, so it kills nothing")


def by_id(results: Results, about: About, name: str, folder: Path) -> None:
    mutants = {mutant.id: mutant for mutant in results.verdicts}
    findings = {finding.id: finding for finding in findings_in(results)}
    if name in findings:
        _finding(findings[name])
        for mutant, verdict in findings[name].verdicts.items():
            _mutant(mutant, verdict)
        console.out.print(f"If it needs no test:\n    understudy dismiss {name} --reason TEXT")
    elif name in mutants:
        _one_mutant(mutants[name], results.verdicts[mutants[name]], about, folder)
        for finding in (finding for finding in findings.values() if mutants[name] in finding.verdicts):
            console.out.print(
                f"Finding {finding.id} ({wording.label(finding)}): {wording.what_is_untested(finding)}"
            )
    else:
        raise unknown_name("finding or mutant", name, [*mutants, *findings])


def _one_mutant(mutant: Mutant, verdict: Verdict, about: About, folder: Path) -> None:
    _mutant(mutant, verdict)
    if verdict.status in UNDETECTED:
        console.out.print(_sentence(wording.why_it_survived(mutant, verdict)))
    if verdict.reason:
        console.out.print(f"Reason: {verdict.reason}")
    if verdict.killers:
        _list("Killed by", verdict.killers)
    if verdict.reached_by or verdict.status in UNDETECTED:
        _list("Reached by", verdict.reached_by)
    if verdict.infects:
        _list("It differs in", verdict.infects)
    console.out.print(
        f"Test it again, from the project's root:\n    {about.command.replace('{id}', mutant.id, 1)}"
    )
    if verdict.status in UNDETECTED:
        patch = shlex.quote(str((folder / "patches" / f"{mutant.id}.patch").absolute()))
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


def _finding(finding: Finding, number: str = "") -> None:
    style = "dim" if finding.gap.doubt else "yellow"
    title = number + wording.title(finding)
    console.out.print(
        Text.assemble((title, "bold"), "  ", (wording.label(finding), style), (f"  {finding.id}", "dim"))
    )
    console.out.print(_sentence(wording.what_is_untested(finding)))
    console.out.print(_sentence(wording.why_it_survived(finding.lead, finding.verdicts[finding.lead])))


def _sentence(text: str) -> Text:
    return Text.assemble(
        _INDENT, *((f"`{piece}`", "cyan") if is_code else piece for piece, is_code in wording.pieces(text))
    )


def _mutant(mutant: Mutant, verdict: Verdict, remark: str = "") -> None:
    details = f"  {mutant.operator}  {mutant.id}  {remark}".rstrip()
    console.out.print(
        Text.assemble(_INDENT, (mutant.place, "bold"), "  ", (verdict.status, "yellow"), (details, "dim"))
    )
    console.diff(changed_lines(mutant), indent=_INDENT)


def _list(title: str, tests: Sequence[TestId]) -> None:
    console.out.print(f"{title}:" + ("".join(f"\n    {test}" for test in tests) or " none"))
