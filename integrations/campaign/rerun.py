"""Answers a rerun in which nothing has changed, without making the mutants again."""

from dataclasses import replace
from pathlib import Path

from core.campaign.stages.reuse import reuse_unchanged
from core.campaign.storage.store import Store
from core.campaign.verdict import Results, Status
from core.report.mutation_json import About
from core.support.errors import UnderstudyError
from core.support.hashing import digest
from integrations.campaign import reports


def remember_run(store: Store, results: Results, about: About, choice: str) -> None:
    """`choice` is a hash of all that chose the report's mutants, apart from the project."""
    store.remember_report(_fingerprint(results, about, choice))


def recall_run(store: Store, outdir: Path, choice: str) -> tuple[Results, About] | None:
    """The last report has the mutants, and the store says whether each verdict still stands."""
    if not (suite := store.recall_suite()):
        return None
    try:
        reported, about = reports.read_folder(outdir)
    except UnderstudyError:
        return None
    if not store.is_last_report(_fingerprint(reported, about, choice)):
        return None
    verdicts = {mutant: verdict.reopened() for mutant, verdict in reported.verdicts.items()}
    results = reuse_unchanged(store, replace(suite, verdicts=verdicts, earlier=reported.earlier))
    return None if results.pending else (results, about)


def _fingerprint(results: Results, about: About, choice: str) -> str:
    """Not of the report's file, which another run in the same folder may replace at any moment."""
    ignored = {mutant.id: verdict.status is Status.IGNORED for mutant, verdict in results.verdicts.items()}
    return digest(choice, about.campaign, ignored)
