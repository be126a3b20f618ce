"""Runs `mutate`: settings, snapshot, campaign, report."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from core.campaign.campaign import Campaign, Options
from core.campaign.scheduler import threads
from core.campaign.verdict import UNDETECTED, Findings
from core.campaign.workspace import scratch_folder
from core.errors import UnderstudyError
from core.mutation import operators
from core.mutation.generation import Selection, generate, sample
from core.mutation.mutant import Mutant
from core.outdir import Outdir
from core.report.mutation_json import mutation_json
from integrations import console
from integrations.campaign import display
from integrations.campaign.settings import Settings, load_settings
from integrations.campaign.sources import is_test_contract
from integrations.campaign.tool import OpenProject, Tool


def mutate_project(tool: Tool, given_root: Path | None, flags: Mapping[str, Any], *, only_list: bool) -> None:
    root = tool.find_root(given_root)
    settings = load_settings(root, flags)
    chosen = operators.named(settings.mutations) or operators.ALL
    selection = Selection(tuple(settings.contracts), tuple(settings.functions), chosen)
    outdir = Outdir(settings.outdir)
    with scratch_folder() as scratch:
        project = tool.open_project(root, settings.paths, settings.test_args, scratch)
        display.compilers(project.compilers)
        try:
            if only_list:
                display.listing(_mutants(project, selection, settings))
            else:
                _campaign(project, selection, settings, outdir)
        except UnderstudyError as error:
            error.args = (project.redact(str(error)),)
            raise


def _mutants(project: OpenProject, selection: Selection, settings: Settings) -> list[Mutant]:
    with threads(min(settings.jobs, 2)) as pool:  # more would only hold more ASTs at once
        mutants = generate(project.targets, selection, pool, is_test_contract)
    if not mutants:
        raise UnderstudyError(
            f"nothing to mutate in the {len(project.targets)} chosen source files that the project builds",
            "Check the paths, --contract, --functions and --mutations.",
        )
    return sample(mutants, settings.num_mutants, settings.seed)


def _campaign(project: OpenProject, selection: Selection, settings: Settings, outdir: Outdir) -> None:
    campaign = Campaign(project.runner, Options(settings.strategy, settings.jobs, settings.timeout), console)
    findings = campaign.findings
    console.note("Building, and running the tests with no mutant on")
    try:
        campaign.run(lambda: _mutants(project, selection, settings))
        rechecks = campaign.verify(_to_verify(findings, settings)) if settings.verify else []
    except KeyboardInterrupt:
        if findings.verdicts:
            display.interrupted(findings, _write_report(findings, project, outdir))
        raise
    display.results(findings, _write_report(findings, project, outdir))
    if rechecks:
        display.verification(rechecks)


def _to_verify(findings: Findings, settings: Settings) -> Sequence[Mutant]:
    """Half from the undetected, where a wrong choice of tests would hide, and the rest from the others."""
    undetected = [mutant for mutant, verdict in findings.verdicts.items() if verdict.status in UNDETECTED]
    others = [mutant for mutant, verdict in findings.verdicts.items() if verdict.status not in UNDETECTED]
    first = sample(undetected, max(-(-settings.verify // 2), settings.verify - len(others)), settings.seed)
    return first + sample(others, settings.verify - len(first), settings.seed)


def _write_report(findings: Findings, project: OpenProject, outdir: Outdir) -> Path:
    outdir.clear("logs")
    for mutant, verdict in findings.verdicts.items():
        findings.verdicts[mutant] = replace(verdict, reason=project.redact(verdict.reason))
        if verdict.log:
            outdir.write(f"logs/{mutant.id}.log", project.redact(verdict.log) + "\n")
    report = mutation_json(findings, version("understudy"), project.versions)
    return outdir.write("mutation.json", json.dumps(report, ensure_ascii=False, indent=1) + "\n")
