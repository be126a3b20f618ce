"""Runs `mutate`: settings, snapshot, campaign, reports."""

import os
import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any

from core.campaign.campaign import Campaign, Interrupted
from core.campaign.executor import Executor, local_executor
from core.campaign.pipeline import run_campaign
from core.campaign.sandbox.sandbox import scratch_folder
from core.campaign.storage.contents import environment, tool_environment
from core.campaign.storage.outdir import Outdir
from core.campaign.storage.store import Store
from core.campaign.timing import Timing
from core.campaign.verdict import Results, Verdict
from core.mutation.mutant import Mutant
from core.report.mutation_json import About
from core.solidity.source import Source
from core.support.errors import UnderstudyError
from core.support.hashing import digest
from core.support.redaction import Redactor
from integrations.campaign import display, git, reports
from integrations.campaign.choosing import Chooser
from integrations.campaign.debug_log import DebugLog
from integrations.campaign.rerun import recall_run, remember_run
from integrations.campaign.review import Review
from integrations.campaign.settings import load_settings
from integrations.campaign.tool import OpenProject, load_tool
from integrations.cli import console


class MutateCommand:
    def __init__(
        self, tool: str, given_root: Path | None, flags: Mapping[str, Any], config: Path | None
    ) -> None:
        self._started = time.monotonic()
        self._log = DebugLog()
        self._tool = tool
        self._config = config
        self._root = load_tool(tool).find_root(given_root, flags["test_args"])
        self._settings = load_settings(self._root, flags)
        self._chooser = Chooser(self._root, self._settings, config, flags)
        self._outdir = Outdir(self._settings.outdir)
        self._review = Review(self._root, self._settings.fail_under, self._settings.fail_on_new)
        self._redact = Redactor(self._root)
        self._redact.add(_secret_values(self._settings.test_args))

    def run(self, *, only_list: bool) -> None:
        try:
            with closing(self._log), scratch_folder() as scratch:
                project = self._open(scratch, keeps_log=not only_list)
                display.compilers(project.compilers)
                if only_list:
                    display.listing(list(self._chooser.choose(project.targets())))
                else:
                    self._run_and_report(project)
        except UnderstudyError as error:
            error.args = (self._redact(str(error)),)
            raise

    def _open(self, scratch: Path, *, keeps_log: bool) -> OpenProject:
        try:
            tool = load_tool(self._tool)
            return tool.open_project(self._root, self._chooser.paths, self._settings, scratch, self._redact)
        finally:
            # Only now are the secrets in the project's settings known. A mistyped command makes no folder.
            if keeps_log and (self._settings.verbose or self._outdir.path.exists()):
                self._create_outdir()

    def _create_outdir(self) -> None:
        self._outdir.create()
        self._log.write_to(self._outdir, self._redact, verbose=self._settings.verbose)

    def _run_and_report(self, project: OpenProject) -> None:
        settings, outdir, choice = self._settings, self._outdir.path, self._chooser.fingerprint
        with closing(self._store(project)) as store:
            can_repeat = not (settings.only or settings.equivalents)
            if recalled := can_repeat and recall_run(store, outdir, choice):
                results, about = recalled[0], replace(self._about(project), campaign=recalled[1].campaign)
            else:
                results, about = self._run_campaign(project, store), self._about(project)
            report = self._write(results, about)
            remember_run(store, results, about, choice)
        reviewed = self._review.applied(results)
        display.summary(reviewed, about, report)
        self._review.name_stale_entries(results, about)
        if results.rechecks:
            display.verification(results.rechecks)
        self._review.gate(reviewed)

    def _run_campaign(self, project: OpenProject, store: Store) -> Results:
        settings = self._settings
        timing, options = Timing(settings.jobs), project.options(settings)
        deadline = settings.time_budget and self._started + settings.time_budget
        choose = partial(self._chooser.choose, project.targets())
        is_narrow = self._chooser.is_partial or settings.paths or settings.shard
        earlier = self._earlier() if is_narrow and not settings.only else {}
        try:
            with self._executor(project, timing) as executor:
                return run_campaign(
                    Campaign(
                        options, choose, executor, store, console, timing, self._redact, deadline, earlier
                    )
                )
        except Interrupted as interrupt:
            if interrupt.results.verdicts:
                display.interrupted(interrupt.results, self._write(interrupt.results, self._about(project)))
            raise

    def _earlier(self) -> dict[Mutant, Verdict]:
        """The last report's mutants, in the files that are as they were."""

        @cache
        def is_unchanged(source: Source) -> bool:
            return (file := self._root / source.path).is_file() and Source.read(file, source.path) == source

        with suppress(UnderstudyError):
            verdicts = reports.read_folder(self._outdir.path)[0].with_earlier().verdicts
            # This run has every patch that there still is.
            kept = (
                m for m in verdicts if is_unchanged(m.source) and not (m.is_patch and self._settings.patches)
            )
            return {mutant: verdicts[mutant] for mutant in kept}
        return {}

    def _executor(self, project: OpenProject, timing: Timing) -> AbstractContextManager[Executor]:
        if not self._settings.scheduler:
            return local_executor(project.builder, project.options(self._settings), timing, console)
        from integrations.dask.executor import DaskExecutor

        return closing(DaskExecutor(self._tool, self._root, project, self._settings, self._redact))

    def _store(self, project: OpenProject) -> Store:
        settings = self._settings
        options = settings.strategy, settings.timeout, settings.matrix, settings.test_args
        setup = digest(version("understudy"), project.versions, project.setup, tool_environment(), options)
        files = digest(setup, project.contents.of(lambda name: name not in project.built_files))
        surroundings = digest(environment(), project.contents.of(project.built_files.__contains__))
        fresh = bool(settings.fresh or settings.verify)
        file = self._outdir.path / "results.sqlite"
        return Store(file, self._create_outdir, setup, files, surroundings, fresh=fresh)

    def _about(self, project: OpenProject) -> About:
        settings = self._settings
        choice = (
            ["--json", str(self._config)]
            if self._config
            else [f"--mutations={m}" for m in settings.mutations]
        )
        choice += ["--patches", self._from_root(settings.patches)] if settings.patches else []
        words = [
            *map(self._from_root, settings.paths),
            *choice,
            *(["--", *settings.test_args] if settings.test_args else []),
        ]
        options = (
            settings.matrix,
            settings.equivalents,
            settings.ignore,
            self._redact(shlex.join(settings.test_args)),
        )
        return About(
            version("understudy"),
            project.versions,
            digest(self._chooser.all_shards, project.contents.code, project.versions, options),
            settings.shard,
            settings.matrix,
            self._redact(f"understudy {self._tool} mutate --only {{id}} {shlex.join(words)}".strip()),
            git.prefix(self._root),
            os.path.relpath(self._root, self._outdir.path.resolve()),
            self._chooser.is_partial,
        )

    def _from_root(self, path: Path) -> str:
        return str(path.relative_to(self._root) if path.is_relative_to(self._root) else path)

    def _write(self, results: Results, about: About) -> Path:
        logs = {
            f"{mutant.id}.log": f"{verdict.log}\n"
            for mutant, verdict in results.verdicts.items()
            if verdict.log
        }
        if self._settings.only and (self._outdir.path / reports.REPORT).exists():
            # A retest updates the campaign's report; it does not replace it.
            last, about = reports.read_folder(self._outdir.path)
            retested = {mutant.id: (mutant, verdict) for mutant, verdict in results.verdicts.items()}

            def updated(old: Mutant, verdict: Verdict) -> tuple[Mutant, Verdict]:
                # The report's mutant stays, since its file may have changed.
                new, verdict = retested.get(old.id, (old, verdict))
                return replace(old, subject=new.subject), verdict

            verdicts = dict(starmap(updated, last.with_earlier().verdicts.items()))
            results = replace(
                last, verdicts=verdicts, earlier={}, tests=sorted({*last.tests, *results.tests})
            )
            for name, log in logs.items():
                self._outdir.write(f"logs/{name}", log)
        else:
            self._outdir.replace_folder("logs", logs, keep={f"{mutant.id}.log" for mutant in results.earlier})
        return reports.write_reports(self._outdir, self._review.applied(results), about)


def _secret_values(words: Sequence[str]) -> Iterator[str]:
    """The values of flags such as --etherscan-api-key."""
    for flag, value in pairwise(part for word in words for part in word.split("=", 1)):
        if flag.endswith(("-key", "-jwt", "-secret", "-url")):
            yield value
