"""`understudy report`, `show`, `dismiss` and `merge`: what can be done with a finished campaign."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Folder = Annotated[Path, Option("--outdir", "-o", help="The campaign's folder.")]
FailUnder = Annotated[float | None, Option(metavar="PERCENT", help="Exit with 1 if the score is lower.")]
FailOnNew = Annotated[
    Path | None, Option(metavar="REPORT", help="Exit with 1 for a finding that this mutation.json lacks.")
]
_DEFAULT = Path("understudy-out")


def report(outdir: Folder = _DEFAULT, fail_under: FailUnder = None, fail_on_new: FailOnNew = None) -> None:
    """Show a campaign's results, and write its reports again."""
    from integrations.campaign import finished

    finished.report(outdir, fail_under, fail_on_new)


def show(name: Annotated[str, Argument(metavar="ID")], outdir: Folder = _DEFAULT) -> None:
    """Show a finding with all its mutants; or a mutant, the tests that reach it, and how to retest it."""
    from integrations.campaign import finished

    finished.show(outdir, name)


def dismiss(
    names: Annotated[list[str], Argument(metavar="ID...", help="Findings or mutants.")],
    reason: Annotated[str, Option("--reason", "-r", help="Why they need no test.")],
    outdir: Folder = _DEFAULT,
) -> None:
    """Set findings or mutants aside, in the project's understudy-dismissed.toml."""
    from integrations.campaign import finished

    finished.dismiss(outdir, names, reason)


def merge(
    shards: Annotated[list[Path], Argument(metavar="SHARD...", help="Each shard's folder or mutation.json.")],
    outdir: Folder = _DEFAULT,
    fail_under: FailUnder = None,
    fail_on_new: FailOnNew = None,
) -> None:
    """Join the reports of a campaign that was split with --shard. Run it in the project's root."""
    from integrations.campaign import finished

    finished.merge(shards, outdir, fail_under, fail_on_new)
