"""Runs the commands that start from a finished campaign's report."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.campaign.storage.outdir import Outdir
from core.campaign.verdict import Results
from core.report.mutation_json import About
from integrations.campaign import dismissals, display, merging, reports
from integrations.campaign.review import Review
from integrations.cli import console


def report(outdir: Path, fail_under: float | None, baseline: Path | None) -> None:
    results, about, root = _read(outdir)
    _publish(results, about, outdir, Review(root, fail_under, baseline))


def merge(shards: Sequence[Path], outdir: Path, fail_under: float | None, baseline: Path | None) -> None:
    results, about = merging.merged(shards)
    about = replace(about, root=os.path.relpath(Path.cwd(), outdir.resolve()))
    _publish(results, about, outdir, Review(Path.cwd(), fail_under, baseline))


def show(outdir: Path, name: str) -> None:
    results, about, root = _read(outdir)
    display.by_id(Review(root).applied(results), about, name, outdir)


def dismiss(outdir: Path, names: Sequence[str], reason: str) -> None:
    results, about, root = _read(outdir)
    dismissals.add_dismissals(root, Review(root).applied(results), names, reason)
    reports.write_reports(Outdir(outdir), Review(root).applied(results), about)
    console.out.print(f"Dismissed {', '.join(names)}. Commit {os.path.relpath(root / dismissals.FILE)}.")


def _read(outdir: Path) -> tuple[Results, About, Path]:
    """Every verdict that holds, and the project's root."""
    results, about = reports.read_folder(outdir)
    about = replace(about, shard=None) if results.earlier else about
    return results.with_earlier(), about, (outdir.resolve() / about.root).resolve()


def _publish(results: Results, about: About, outdir: Path, review: Review) -> None:
    reviewed = review.applied(results)
    display.summary(reviewed, about, reports.write_reports(Outdir(outdir), reviewed, about))
    review.name_stale_entries(results, about)
    review.gate(reviewed)
