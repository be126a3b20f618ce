"""Writes a campaign's reports, and reads one back."""

import json
from dataclasses import replace
from pathlib import Path

from core.campaign.storage.outdir import Outdir
from core.campaign.verdict import UNDETECTED, Results
from core.report.findings import findings_in
from core.report.html import html
from core.report.markdown import markdown
from core.report.mutation_json import FORMAT, About, from_mutation_json, mutation_json
from core.report.patch import git_patch
from core.report.sarif import sarif
from core.support import npm
from core.support.errors import UnderstudyError
from integrations.cli import console

REPORT = "mutation.json"
_EARLIER = "earlier.json"  # in the same format: what a narrow run left untested
_VIEWER, _VIEWER_VERSION = "mutation-testing-elements", "3.9.0"


def write_reports(outdir: Outdir, results: Results, about: About) -> Path:
    report, findings = mutation_json(results, about), findings_in(results)
    if results.earlier:
        earlier = mutation_json(replace(results, verdicts=results.earlier), about)
        outdir.write(_EARLIER, json.dumps(earlier, ensure_ascii=False))
    file = outdir.write(REPORT, json.dumps(report, ensure_ascii=False, indent=1) + "\n")
    if not results.earlier:
        (outdir.path / _EARLIER).unlink(missing_ok=True)
    outdir.write("mutation.md", markdown(results, findings))
    outdir.write("mutation.sarif", json.dumps(sarif(findings, about), indent=1) + "\n")
    survivors = results.with_earlier().having(*UNDETECTED)
    outdir.replace_folder("patches", {f"{mutant.id}.patch": git_patch(mutant) for mutant in survivors})
    try:
        outdir.write("mutation.html", html(report, findings, _viewer()))
    except UnderstudyError as error:
        (outdir.path / "mutation.html").unlink(missing_ok=True)
        console.warn(f"no HTML report, as {_VIEWER} cannot be installed: {error}")
    return file


def read_folder(outdir: Path) -> tuple[Results, About]:
    """The last run's results, with what still holds of a wider one before it."""
    results, about = read_report(outdir)
    if not (outdir / _EARLIER).is_file():
        return results, about
    own = {mutant.id for mutant in results.verdicts}
    earlier = read_report(outdir / _EARLIER)[0].verdicts
    return replace(results, earlier={m: verdict for m, verdict in earlier.items() if m.id not in own}), about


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
