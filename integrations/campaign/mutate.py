"""Runs `mutate`: settings, snapshot, campaign, report."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from core.campaign.campaign import Campaign, Options
from core.campaign.verdict import UNDETECTED, Findings
from core.campaign.workspace import scratch_folder
from core.errors import UnderstudyError
from core.mutation import operators
from core.mutation.equivalence import Prover
from core.mutation.generation import Selection, generate, sample
from core.mutation.mutant import Mutant
from core.outdir import Outdir
from core.report.mutation_json import mutation_json
from core.report.redaction import Redactor
from integrations import console
from integrations.campaign import display
from integrations.campaign.settings import Settings, load_settings
from integrations.campaign.sources import is_test_contract
from integrations.campaign.tool import OpenProject, Tool
from integrations.gambit.config import read_config


@dataclass(frozen=True)
class _Request:
    """Mutants to make: the settings give one request, a Gambit config one per entry."""

    file: Path | None  # none for every target
    selection: Selection
    count: int | None
    seed: int


def mutate_project(
    tool: Tool, given_root: Path | None, flags: Mapping[str, Any], config: Path | None, *, only_list: bool
) -> None:
    root = tool.find_root(given_root)
    settings = load_settings(root, flags)
    requests = _from_config(config, flags) if config else [_from_settings(settings)]
    paths = [request.file for request in requests if request.file] or settings.paths
    outdir = Outdir(settings.outdir)
    redact = Redactor(root / ".env")
    try:
        with scratch_folder() as scratch:
            project = tool.open_project(root, paths, settings, scratch)
            redact.add(project.secrets)
            display.compilers(project.compilers)
            if only_list:
                display.listing(_mutants(project, root, requests))
            else:
                report = partial(_write_report, project=project, outdir=outdir, redact=redact)
                _campaign(project, partial(_mutants, project, root, requests), settings, report)
    except UnderstudyError as error:
        error.args = (redact(str(error)),)
        raise


def _from_settings(settings: Settings) -> _Request:
    chosen = operators.named(settings.mutations) or operators.ALL
    selection = Selection(tuple(settings.contracts), tuple(settings.functions), chosen)
    return _Request(None, selection, settings.num_mutants, settings.seed)


def _from_config(config: Path, flags: Mapping[str, Any]) -> list[_Request]:
    if any(flags[name] for name in ("paths", "contracts", "functions", "mutations")):
        raise UnderstudyError(
            "--json chooses the files, functions and operators", "Drop it, or the other choices."
        )
    jobs = read_config(
        config, {name: flags[name] for name in ("num_mutants", "seed") if flags[name] is not None}
    )
    return [_Request(job.file, job.selection(operators.ALL), job.count(None), job.seed()) for job in jobs]


def _mutants(project: OpenProject, root: Path, requests: Sequence[_Request]) -> list[Mutant]:
    by_id: dict[str, Mutant] = {}
    for request in requests:
        file = request.file and request.file.resolve()
        targets = [t for t in project.targets if file in (None, (root / t.source.path).resolve())]
        found = generate(targets, request.selection, is_test=is_test_contract)
        by_id |= {mutant.id: mutant for mutant in sample(found, request.count, request.seed)}
    if not by_id:
        raise UnderstudyError(
            f"nothing to mutate in the {len(project.targets)} chosen source files that the project builds",
            "Check the paths, --contract, --functions and --mutations.",
        )
    return sorted(by_id.values(), key=lambda mutant: (mutant.source.path, mutant.span.start))


def _campaign(
    project: OpenProject,
    mutants: Callable[[], list[Mutant]],
    settings: Settings,
    report: Callable[[Findings], Path],
) -> None:
    campaign = Campaign(project.runner, Options(settings.strategy, settings.jobs, settings.timeout), console)
    findings = campaign.findings
    console.note("Building, and running the tests with no mutant on")
    try:
        campaign.run(mutants)
        rechecks = campaign.verify(_to_verify(findings, settings)) if settings.verify else []
        if settings.equivalents:
            campaign.ignore_equivalents(Prover(project.users_of))
    except KeyboardInterrupt:
        if findings.verdicts:
            display.interrupted(findings, report(findings))
        raise
    display.results(findings, report(findings))
    if rechecks:
        display.verification(rechecks)


def _to_verify(findings: Findings, settings: Settings) -> Sequence[Mutant]:
    """Half from the undetected, where a wrong choice of tests would hide, and the rest from the others."""
    undetected = [mutant for mutant, verdict in findings.verdicts.items() if verdict.status in UNDETECTED]
    others = [mutant for mutant, verdict in findings.verdicts.items() if verdict.status not in UNDETECTED]
    first = sample(undetected, max(-(-settings.verify // 2), settings.verify - len(others)), settings.seed)
    return first + sample(others, settings.verify - len(first), settings.seed)


def _write_report(findings: Findings, project: OpenProject, outdir: Outdir, redact: Redactor) -> Path:
    outdir.clear("logs")
    for mutant, verdict in findings.verdicts.items():
        findings.verdicts[mutant] = replace(verdict, reason=redact(verdict.reason))
        if verdict.log:
            outdir.write(f"logs/{mutant.id}.log", redact(verdict.log) + "\n")
    report = mutation_json(findings, version("understudy"), project.versions)
    return outdir.write("mutation.json", json.dumps(report, ensure_ascii=False, indent=1) + "\n")
