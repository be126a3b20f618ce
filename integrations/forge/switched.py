"""A worker's copy of the switched build. Selecting a mutant edits artifacts; nothing is compiled."""

import copy
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any

from core.campaign.programs import MutantOn, Switched, Watching
from core.campaign.sandbox.markers import Markers
from core.campaign.trial import Replay, Run, TestId, Trial
from core.mutation.schemata import switch
from core.mutation.schemata.notes import Notes, read_notes
from core.support.grouping import grouped
from integrations.forge import scope
from integrations.forge.arguments import quoted
from integrations.forge.build_output import BuildOutput, with_artifact
from integrations.forge.built_project import BuiltProject
from integrations.forge.gas_shortage import in_doubt, seems_short_of_gas
from integrations.forge.merged_invariants import MERGED
from integrations.forge.results import ForgeResult
from integrations.forge.switched_output import SwitchedOutput
from integrations.forge.testing import ForgeRun, Tester
from integrations.forge.twins import TwinMaker

_Merged = Mapping[TestId, Sequence[TestId]]  # the invariants that run as one, by their suites

_TWINS = "understudy-twins"
# The user's filters chose the tests already, and must not hide the canaries.
_ONLY_TWINS = {
    f"FOUNDRY_{name}": quoted(pattern)
    for name, pattern in {
        "MATCH_CONTRACT": rf"\.twin\d+$|{scope.SUITE_PATTERN}",
        "NO_MATCH_CONTRACT": "^$",
        "MATCH_TEST": ".",
        "NO_MATCH_TEST": "^$",
        "MATCH_PATH": "**",
        "NO_MATCH_PATH": "understudy-no-path",
    }.items()
}


class SwitchedCopy:
    def __init__(self, plain: BuiltProject, switched: SwitchedOutput, folder: Path) -> None:
        self._plain = plain
        self._output = switched
        project, layout, built = plain.project, plain.project.layout, switched.output.sandbox
        self._gas_limit = layout.config.test_gas_limit
        self._writable = layout.writable(built)
        private = [layout.out, layout.cache, *self._writable]
        sandbox = built.clone(folder / "switched", private)
        switched.output.relocate(sandbox)
        self._build = BuildOutput(project, sandbox)
        leftovers = {sandbox.at(file) for file in plain.leftovers}
        self._markers = Markers(sandbox, set(self._build.out.rglob("*")) - leftovers, plain.pins)
        self._watched = sandbox.at(layout.root / switch.WATCH_FOLDER)
        layout.allow_writing(sandbox, switch.WATCH_FOLDER)
        self._clean = sandbox.clone(folder / "clean", private) if self._writable else None
        self._tester = Tester(plain, sandbox)
        self._variables = project.compilers.refusing(folder / "compilers") | _size_limit(plain) | _ONLY_TWINS
        # `getCode("Pool.sol")` needs the file to have just one artifact, so the switch's own are left out.
        ours = [name for name in self._build.suites if name not in plain.output.suites]
        self._without_ours = _unlisted(self._build, ours)
        self._without_suites = _unlisted(self._build, [*ours, *plain.listed])  # they are the largest
        self._twin_maker = lru_cache(maxsize=64)(partial(TwinMaker, self._build, self._markers))

    def run(self, trials: Sequence[Trial], *, shared: bool) -> list[Run]:
        """Unless `shared`, the one trial's position is also set in every real artifact."""
        merged = [self._merged(trial) for trial in trials]
        runs = self._run(trials, shared, merged)
        for index, trial in enumerate(trials):
            failed = {suite for suite, tests in merged[index].items() if runs[index].fails(tests[0])}
            if failed and not _program(trial).setting.reversal:  # of such a run, only a pass counts
                # Only a run of its own shows which invariant is broken, and saves its counterexample.
                (runs[index],) = self._run([trial], shared, [{}])
                if not isinstance(trial.program, MutantOn):
                    self._output.unmergeable.update(failed)
        return runs

    def _merged(self, trial: Trial) -> _Merged:
        if isinstance(trial.inputs, Replay):
            return {}
        by_suite = grouped(filter(self._output.can_be_merged, trial.tests), lambda test: test.whole_suite)
        checks = {
            suite: [test for test in tests if test.name in self._twin_maker(suite).plain_checks]
            for suite, tests in by_suite.items()
            if suite not in self._output.unmergeable
        }
        return {suite: tests for suite, tests in checks.items() if len(tests) > 1}

    def _run(self, trials: Sequence[Trial], shared: bool, merged: Sequence[_Merged]) -> list[Run]:
        trials = [self._numbered(trial, index) for index, trial in enumerate(trials)]
        stops_early = len(trials) == 1 and trials[0].stop_early
        forge_run, found, runs = self._run_once(
            trials, shared, merged, ["--fail-fast"] if stops_early else []
        )
        # forge 1.8 also stops at a set-up that skips its suite.
        if stops_early and self._tester.is_cut_short(forge_run, trials[0], found[0]):
            forge_run, found, runs = self._run_once(trials, shared, merged, [])
        if forge_run.overflowed and len(trials) == 1 and len(trials[0].tests) > 1:
            halves = (replace(trials[0], tests=trials[0].tests[start::2]) for start in (0, 1))
            parts = [run for half in halves for run in self.run([half], shared=shared)]
            return [Run({test: result for part in parts for test, result in part.results.items()})]
        doubts = {
            index: tests
            for index, entries in enumerate(found)
            if not (trials[index].is_traced or runs[index].problem)
            and (tests := in_doubt(entries, self._gas_limit))
        }
        again = [
            replace(trials[index], program=replace(_program(trials[index]), traced=True), tests=tests)
            for index, tests in doubts.items()
        ]
        traced_runs = self.run(again, shared=shared) if again else []
        for (index, tests), traced in zip(doubts.items(), traced_runs, strict=True):
            sure = {test: result for test, result in runs[index].results.items() if test not in tests}
            runs[index] = traced if traced.problem or not traced.results else Run(sure | dict(traced.results))
        return runs

    def _numbered(self, trial: Trial, index: int) -> Trial:
        if not isinstance(trial.program, Watching):
            return trial
        if any(self._plain.analysis.footprint(test).uses_network for test in self._own_tests(trial)):
            index += switch.WATCH_ON_FORK
        return replace(trial, program=replace(trial.program, index=index))

    def _run_once(
        self, trials: Sequence[Trial], shared: bool, merged: Sequence[_Merged], words: Sequence[str]
    ) -> tuple[ForgeRun, list[dict[TestId, ForgeResult]], list[Run]]:
        first, tester = trials[0], self._tester
        # The twins are made from artifacts with the switch off, and the scope from those with it set.
        aliases, files = self._write_twins(trials, shared, merged)
        if not shared:
            self._markers.set_to(_program(first).setting)
            files = self._with_scope(first, files)
        self._build.write_cache(files)
        if isinstance(first.program, Watching):
            self._watched.mkdir()
        timeout = first.timeout and first.timeout + 5 * sum(trial.expected_seconds for trial in trials[1:])
        forge_run = tester.run(first, words, self._variables, timeout)
        forge_run = _unmerged(forge_run, aliases, merged)
        watched = self._take_watched() if isinstance(first.program, Watching) else {}
        found = [
            {
                test: self._completed(test, entry, watched.get(_program(trial).position))
                for test, entry in tester.entries_for(forge_run, trial, names).items()
            }
            for trial, names in zip(trials, aliases, strict=True)
        ]
        runs = [
            tester.conclude(forge_run, trial, entries) for trial, entries in zip(trials, found, strict=True)
        ]
        if isinstance(first.program, Watching):
            runs = [
                Run() if self._loses_notes(trial) else run for trial, run in zip(trials, runs, strict=True)
            ]
        if not shared:
            self._undo(first)
        return forge_run, found, runs

    def _loses_notes(self, trial: Trial) -> bool:
        """Without our permission to write them, it would seem to reach nothing."""
        return any(map(self._plain.analysis.may_set_permissions, self._own_tests(trial)))

    def _own_tests(self, trial: Trial) -> list[TestId]:
        """The project's, as opposed to the canaries."""
        return [test for test in trial.tests if test in self._plain.analysis.first_results]

    def _completed(self, test: TestId, entry: ForgeResult, watched: Notes | None) -> ForgeResult:
        is_short = seems_short_of_gas(entry, self._plain.analysis.first_results.get(test), self._gas_limit)
        return replace(entry, notes=watched or entry.notes, ran_out_of_gas=entry.ran_out_of_gas or is_short)

    def _with_scope(self, trial: Trial, files: dict[str, Any]) -> dict[str, Any]:
        tests = self._own_tests(trial)
        if not any(self._plain.analysis.footprint(test).loads_artifacts for test in tests):
            return files
        return scope.with_every_file(self._build, files, {test.file for test in tests})

    def _take_watched(self) -> dict[int, Notes]:
        """The notes of each position. A file's size says how often its note was made, if that is counted."""
        counts: dict[int, dict[int, int]] = defaultdict(dict)
        for file in os.scandir(self._watched):
            position, note = switch.watched(file.name)
            counts[position][note] = file.stat().st_size
        shutil.rmtree(self._watched)
        return {position: read_notes(of_position) for position, of_position in counts.items()}

    def _write_twins(
        self, trials: Sequence[Trial], shared: bool, merged: Sequence[_Merged]
    ) -> tuple[list[dict[TestId, str]], dict[str, Any]]:
        """Returns the name that each suite of each trial runs under, and the files for forge's cache."""
        folder = self._build.out / _TWINS
        shutil.rmtree(folder, ignore_errors=True)
        self._tester.failures.clear()
        files = dict(self._without_suites if shared else self._without_ours)
        aliases: list[dict[TestId, str]] = [{} for _ in trials]
        numbers = count()
        for trial, names, as_one in zip(trials, aliases, merged, strict=True):
            for suite, tests in grouped(trial.tests, lambda test: test.whole_suite).items():
                artifact = self._build.suites[suite]
                # forge finds a suite's inline settings by the part of its name before the dot.
                names[suite] = alias = f"{suite.suite}.twin{next(numbers)}"
                text = self._twin_maker(suite).artifact(
                    {test.name for test in tests},
                    [test.name for test in as_one.get(suite, ())],
                    _program(trial).setting,
                    shared=shared,
                )
                folder.mkdir(exist_ok=True)
                (folder / f"{alias}.json").write_bytes(text)
                files[artifact.unit] = with_artifact(
                    files[artifact.unit], artifact, alias, f"{_TWINS}/{alias}.json"
                )
            self._tester.failures.lay_out(names, trial.counterexample)
        return aliases, files

    def _undo(self, trial: Trial) -> None:
        self._markers.set_to(switch.Setting(switch.OFF))
        if self._clean and any(map(self._plain.analysis.may_write, self._own_tests(trial))):
            self._build.sandbox.reset(self._writable, self._clean)


def _program(trial: Trial) -> Switched:
    assert isinstance(trial.program, Switched)
    return trial.program


def _unmerged(run: ForgeRun, aliases: Sequence[Mapping[TestId, str]], merged: Sequence[_Merged]) -> ForgeRun:
    """With the result of each merged invariant given to those that it stands for."""
    entries = dict(run.entries)
    for names, as_one in zip(aliases, merged, strict=True):
        for suite, tests in as_one.items():
            found = entries.get(key := (suite.file, names[suite]), ())
            entries[key] = [entry for entry in found if entry.name != MERGED] + [
                replace(entry, name=test.name, seconds=entry.seconds / len(tests))
                for entry in found
                if entry.name == MERGED
                for test in tests
            ]
    return replace(run, entries=entries)


def _unlisted(build: BuildOutput, suites: Sequence[TestId]) -> dict[str, Any]:
    """The cache's files without the artifacts of these contracts."""
    files = copy.deepcopy(build.cache["files"])
    for artifact in (build.suites[suite] for suite in suites if suite in build.suites):
        files[artifact.unit]["artifacts"].pop(artifact.contract, None)
    return dict(files)


def _size_limit(plain: BuiltProject) -> dict[str, str]:
    """Switches must not trip a size limit that no mutant comes near."""
    limit = plain.project.layout.config.code_size_limit
    if not limit:
        return {}
    codes = (json.loads(a.file.read_bytes()).get("deployedBytecode") or {} for a in plain.output.artifacts())
    is_near = switch.is_near_size_limit((len(code.get("object", "")) // 2 for code in codes), limit)
    return {} if is_near else {"FOUNDRY_CODE_SIZE_LIMIT": str(2**31)}
