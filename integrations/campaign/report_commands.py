"""`understudy report`, `show` and `merge`: what can be done with a finished campaign."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Folder = Annotated[Path, Option("--outdir", "-o", help="The campaign's folder.")]
FailUnder = Annotated[float | None, Option(metavar="PERCENT", help="Exit with 1 if the score is lower.")]
_DEFAULT = Path("understudy-out")


def report(outdir: Folder = _DEFAULT, fail_under: FailUnder = None) -> None:
    """Show a campaign's results, and write its reports again."""
    from core.campaign.storage.outdir import Outdir
    from integrations.campaign import display, reports

    results, about = reports.read_report(outdir)
    display.summary(results, about, reports.write_reports(Outdir(outdir), results, about))
    display.gate(results, fail_under)


def show(mutant_id: Annotated[str, Argument(metavar="ID")], outdir: Folder = _DEFAULT) -> None:
    """Show one mutant: its diff, the tests that reached it, and how to run it again."""
    from integrations.campaign import display, reports

    display.one_mutant(*reports.read_report(outdir), mutant_id, outdir)


def merge(
    shards: Annotated[list[Path], Argument(metavar="SHARD...", help="Each shard's folder or mutation.json.")],
    outdir: Folder = _DEFAULT,
    fail_under: FailUnder = None,
) -> None:
    """Join the reports of a campaign that was split with --shard."""
    from core.campaign.storage.outdir import Outdir
    from integrations.campaign import display, merging, reports

    results, about = merging.merged(shards)
    display.summary(results, about, reports.write_reports(Outdir(outdir), results, about))
    display.gate(results, fail_under)
