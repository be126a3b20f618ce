"""Runs `mutate`: settings, snapshot, campaign, reports."""

import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from typing import Any

from core.campaign.campaign import Campaign, Options
from core.campaign.contents import environment, tool_environment
from core.campaign.store import Store
from core.campaign.verdict import UNDETECTED, Findings, Status
from core.campaign.verification import Recheck
from core.campaign.workspace import scratch_folder
from core.mutation.equivalence import Prover
from core.mutation.generation import sample
from core.mutation.mutant import Mutant
from core.outdir import Outdir
from core.report.mutation_json import About
from core.support.errors import UnderstudyError
from core.support.hashing import digest
from core.support.redaction import Redactor
from integrations.campaign import display, git, reports
from integrations.campaign.choosing import Chooser
from integrations.campaign.settings import Settings, load_settings
from integrations.campaign.tool import OpenProject, load_tool
from integrations.cli import console


class Mutation:
    def __init__(
        self, tool: str, given_root: Path | None, flags: Mapping[str, Any], config: Path | None
    ) -> None:
        self._started = time.monotonic()
        self._tool = tool
        self._config = config
        self._root = load_tool(tool).find_root(given_root, flags["test_args"])
        self._settings = load_settings(self._root, flags)
        self._chooser = Chooser(self._root, self._settings, config, flags)
        self._outdir = Outdir(self._settings.outdir)
        self._redact = Redactor(self._root)
        self._redact.add(_secret_values(self._settings.test_args))

    def run(self, *, only_list: bool) -> None:
        try:
            with scratch_folder() as scratch:
                project = load_tool(self._tool).open_project(
                    self._root, self._chooser.paths, self._settings, scratch, self._redact
                )
                display.compilers(project.compilers)
                if only_list:
                    display.listing(list(self._chooser.choose(project.targets)))
                else:
                    with closing(self._store(project)) as store:
                        self._campaign(project, store)
        except UnderstudyError as error:
            error.args = (self._redact(str(error)),)
            raise

    def _store(self, project: OpenProject) -> Store:
        settings = self._settings
        manner = settings.strategy, settings.timeout, settings.matrix, settings.test_args
        setup = digest(version("understudy"), project.versions, project.setup, tool_environment(), manner)
        files = digest(setup, project.contents.of(lambda name: not project.is_built(name)))
        surroundings = digest(environment(), project.contents.of(project.is_built))
        fresh = bool(settings.fresh or settings.only or settings.verify)
        file = self._outdir.path / "results.sqlite"
        return Store(file, self._outdir.create, setup, files, surroundings, fresh=fresh)

    def _campaign(self, project: OpenProject, store: Store) -> None:
        settings = self._settings
        deadline = settings.time_budget and self._started + settings.time_budget
        strategy = project.strategy(settings)
        options = Options(strategy, settings.jobs, settings.timeout, settings.matrix, deadline, self._redact)
        campaign = Campaign(project.runner, store, options, console)
        findings, choose = campaign.findings, partial(self._chooser.choose, project.targets)
        rechecks: list[Recheck] = []
        try:
            if settings.scheduler:
                from integrations.campaign.cluster import Cluster

                store.recall_suite(findings)
                campaign.recall(choose)
                Cluster(self._tool, self._root, settings, self._redact).judge(
                    project, findings, store, deadline
                )
            else:
                campaign.run(choose, needs_build=settings.equivalents)
            if settings.verify:
                rechecks = campaign.verify(_to_verify(findings, settings))
            if settings.equivalents:
                campaign.ignore_equivalents(Prover(project.users_of))
        except KeyboardInterrupt:
            if findings.verdicts:
                display.interrupted(findings, self._write(findings, self._about(project)))
            raise
        about = self._about(project)
        display.results(findings, about, self._write(findings, about))
        if rechecks:
            display.verification(rechecks)
        display.gate(findings, settings.fail_under)

    def _about(self, project: OpenProject) -> About:
        settings = self._settings
        choice = (
            ["--json", str(self._config)]
            if self._config
            else [f"--mutations={m}" for m in settings.mutations]
        )
        paths = (
            str(path.relative_to(self._root) if path.is_relative_to(self._root) else path)
            for path in settings.paths
        )
        words = [*paths, *choice, *(["--", *settings.test_args] if settings.test_args else [])]
        manner = (
            settings.matrix,
            settings.equivalents,
            settings.ignore,
            self._redact(shlex.join(settings.test_args)),
        )
        return About(
            version("understudy"),
            project.versions,
            digest(self._chooser.all_shards, project.contents.code, project.versions, manner),
            settings.shard,
            settings.matrix,
            self._redact(f"understudy {self._tool} mutate --only {{id}} {shlex.join(words)}".strip()),
            git.prefix(self._root),
        )

    def _write(self, findings: Findings, about: About) -> Path:
        logs = {
            f"{mutant.id}.log": f"{verdict.log}\n"
            for mutant, verdict in findings.verdicts.items()
            if verdict.log
        }
        if self._settings.only and (self._outdir.path / reports.REPORT).exists():
            # A retest updates the campaign's report; it does not replace it.
            whole, about = reports.read_report(self._outdir.path)
            retested = {mutant.id: verdict for mutant, verdict in findings.verdicts.items()}
            verdicts = {
                mutant: retested.get(mutant.id, verdict) for mutant, verdict in whole.verdicts.items()
            }
            findings = replace(whole, verdicts=verdicts, tests=sorted({*whole.tests, *findings.tests}))
            for name, log in logs.items():
                self._outdir.write(f"logs/{name}", log)
        else:
            self._outdir.replace_folder("logs", logs)
        return reports.write_reports(self._outdir, findings, about)


def _to_verify(findings: Findings, settings: Settings) -> Sequence[Mutant]:
    """Half from the undetected, where a wrong choice of tests would hide, and the rest from the others."""
    judged = {
        m: v.status for m, v in findings.verdicts.items() if v.status not in (Status.IGNORED, Status.PENDING)
    }
    undetected = [mutant for mutant, status in judged.items() if status in UNDETECTED]
    others = [mutant for mutant, status in judged.items() if status not in UNDETECTED]
    first = sample(undetected, max(-(-settings.verify // 2), settings.verify - len(others)), settings.seed)
    return first + sample(others, settings.verify - len(first), settings.seed)


def _secret_values(words: Sequence[str]) -> Iterator[str]:
    """The values of flags such as --etherscan-api-key."""
    for flag, value in pairwise(part for word in words for part in word.split("=", 1)):
        if flag.endswith(("-key", "-jwt", "-secret", "-url")):
            yield value
