"""What `mutate` shows: survivors, and little else."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rich.table import Table
from rich.text import Text

from core.campaign.verdict import UNDETECTED, Findings, Status, score, tally
from core.campaign.verification import Recheck
from core.errors import UnderstudyError
from core.grouping import grouped
from core.mutation.mutant import Mutant
from core.report.diff import changed_lines
from core.solidity.solc import Solc
from integrations import console

_ALWAYS_SHOWN = (Status.KILLED, Status.SURVIVED, Status.NO_COVERAGE)
_ERRORS = (Status.COMPILE_ERROR, Status.RUNTIME_ERROR)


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


def results(findings: Findings, report: Path) -> None:
    for mutant, verdict in findings.verdicts.items():
        if verdict.status in UNDETECTED:
            heading = (
                (mutant.place, "bold"),
                "  ",
                (verdict.status, "yellow"),
                (f"  {mutant.operator}  {mutant.id}", "dim"),
            )
            console.out.print(Text.assemble(*heading))
            console.diff(changed_lines(mutant), indent="    ")
    console.out.print()
    _table(findings)
    counts = tally(findings.verdicts.values())
    console.out.print(
        f"\nMutation score: {_percent(counts)}    Report: {os.path.relpath(report)}", style="bold"
    )
    if errors := sum(counts[status] for status in _ERRORS):
        console.warn(
            f"{errors} mutants failed to build or to run, so are not scored; see {report.parent / 'logs'}"
        )
    for test in sorted(findings.flaky):
        console.warn(f"{test} is flaky with no mutant on, so it kills nothing")


def interrupted(findings: Findings, report: Path) -> None:
    judged = len(findings.verdicts) - tally(findings.verdicts.values())[Status.PENDING]
    console.warn(
        f"interrupted after {judged} of {len(findings.verdicts)} mutants; the partial report is {report}"
    )


def verification(rechecks: Sequence[Recheck]) -> None:
    if different := [recheck for recheck in rechecks if not recheck.agrees]:
        listed = "".join(
            f"\n  {r.mutant.place} {r.mutant.id}: {r.fast.status}, but {r.rebuilt.status} when rebuilt"
            for r in different
        )
        raise UnderstudyError(
            f"{len(different)} of {len(rechecks)} verdicts differ from the rebuild's:{listed}",
            "The report has the rebuild's for these. Use --strategy rebuild, and please report this.",
        )
    lucky = sum(recheck.by_luck for recheck in rechecks)
    detail = f" ({lucky} after replaying a fuzzer's counterexample)" if lucky else ""
    console.out.print(f"Verified: all {len(rechecks)} verdicts equal the rebuild's{detail}")


def _table(findings: Findings) -> None:
    total = tally(findings.verdicts.values())
    statuses = [status for status in Status if status in _ALWAYS_SHOWN or total[status]]
    table = Table("File", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for heading in (*statuses, "Score"):
        table.add_column(heading, justify="right")
    by_file = grouped(findings.verdicts, lambda mutant: mutant.source.path)
    rows = [(path, tally(findings.verdicts[m] for m in mutants)) for path, mutants in by_file.items()]
    for path, counts in (*rows, ("All files", total)):
        table.add_row(Text(path), *(str(counts[status]) for status in statuses), _percent(counts))
    console.out.print(table)


def _percent(counts: Counter[Status]) -> str:
    value = score(counts)
    return "none" if value is None else f"{value:.1f}%"
