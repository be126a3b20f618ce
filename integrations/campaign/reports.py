"""Writes a campaign's reports, and reads one back."""

import json
from pathlib import Path

from core.campaign.storage.outdir import Outdir
from core.campaign.verdict import UNDETECTED, Results
from core.report.html import html
from core.report.markdown import markdown
from core.report.mutation_json import FORMAT, About, from_mutation_json, mutation_json
from core.report.patch import git_patch
from core.report.sarif import sarif
from core.support import npm
from core.support.errors import UnderstudyError
from integrations.cli import console

REPORT = "mutation.json"
_VIEWER, _VIEWER_VERSION = "mutation-testing-elements", "3.9.0"


def write_reports(outdir: Outdir, results: Results, about: About) -> Path:
    report = mutation_json(results, about)
    file = outdir.write(REPORT, json.dumps(report, ensure_ascii=False, indent=1) + "\n")
    outdir.write("mutation.md", markdown(results))
    outdir.write("mutation.sarif", json.dumps(sarif(results, about), indent=1) + "\n")
    survivors = (mutant for mutant, verdict in results.verdicts.items() if verdict.status in UNDETECTED)
    outdir.replace_folder("patches", {f"{mutant.id}.patch": git_patch(mutant) for mutant in survivors})
    try:
        outdir.write("mutation.html", html(report, _viewer()))
    except UnderstudyError as error:
        (outdir.path / "mutation.html").unlink(missing_ok=True)
        console.warn(f"no HTML report, as {_VIEWER} cannot be installed: {error}")
    return file


def read_report(path: Path) -> tuple[Results, About]:
    file = path / REPORT if path.is_dir() else path
    try:
        report = json.loads(file.read_bytes())
        if report["config"]["format"] > FORMAT:
            raise UnderstudyError(f"{file} is from a later Understudy", "Upgrade.")
        return from_mutation_json(report)
    except FileNotFoundError as error:
        raise UnderstudyError(
            f"{file} does not exist", "Run a campaign first, or name its folder."
        ) from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise UnderstudyError(
            f"{file} is not a report of Understudy's: {error!r}", f"Name a {REPORT}."
        ) from error


def _viewer() -> str:
    folder = npm.cache_folder() / f"{_VIEWER}-{_VIEWER_VERSION}"
    if not folder.exists():
        npm.install(f"{_VIEWER}@{_VIEWER_VERSION}", folder)
    return (folder / "node_modules" / _VIEWER / "dist/mutation-test-elements.js").read_text(encoding="utf-8")
