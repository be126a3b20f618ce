"""Answers a rerun in which nothing has changed, without making the mutants again."""

from dataclasses import replace
from pathlib import Path

from core.campaign.stages.reuse import reuse_unchanged
from core.campaign.storage.store import Store
from core.campaign.verdict import Results, Status, Verdict
from core.report.mutation_json import About
from core.support.hashing import digest, hash_file
from integrations.campaign import reports


def remember_run(store: Store, outdir: Path, choice: str) -> None:
    """`choice` is a hash of all that chose the report's mutants, apart from the project."""
    store.remember_report(_fingerprint(outdir, choice))


def recall_run(store: Store, outdir: Path, choice: str) -> tuple[Results, About] | None:
    """The last report has the mutants, and the store says whether each verdict still stands."""
    if not (store.is_last_report(_fingerprint(outdir, choice)) and (suite := store.recall_suite())):
        return None
    reported, about = reports.read_report(outdir)
    verdicts = {
        mutant: verdict if verdict.status is Status.IGNORED else Verdict(Status.PENDING)
        for mutant, verdict in reported.verdicts.items()
    }
    results = reuse_unchanged(store, replace(suite, verdicts=verdicts))
    return None if results.pending else (results, about)


def _fingerprint(outdir: Path, choice: str) -> str:
    return digest(choice, hash_file(outdir / reports.REPORT))
