"""A worker's copy of the plain build, which is edited and rebuilt for a mutant."""

from functools import cache
from pathlib import Path

from core.campaign.programs import Original, Rebuilt
from core.campaign.sandbox.pins import Pin, build_following
from core.campaign.tool import build_time_limit
from core.campaign.trial import Problem, Run, Trial
from core.solidity.solc import is_rejection
from integrations.forge import scope
from integrations.forge.arguments import skipping
from integrations.forge.build_output import CACHE_FILE, BuildOutput
from integrations.forge.built_project import BuiltProject
from integrations.forge.lean import Edits, edits_for
from integrations.forge.solc_proxy import omitting, omitting_code
from integrations.forge.testing import Tester, exactly

_MAX_PATTERN = 60_000  # characters; the system limits the length of an argument


class RebuiltCopy:
    def __init__(self, plain: BuiltProject, top: Path) -> None:
        self._plain = plain
        self._project = plain.project
        layout = plain.project.layout
        self._writable = layout.writable(plain.output.sandbox)
        self._sandbox = plain.output.sandbox.clone(top, [layout.out, layout.cache, *self._writable])
        self._tester = Tester(plain, self._sandbox)
        self._stand_ins = cache(
            lambda: plain.project.compilers.stand_ins(top.with_name(f"{top.name}-solc"), omitting_code)
        )
        self._edits = Edits()
        self._is_built = False

    def run(self, trial: Trial) -> Run:
        program = trial.program
        edits = edits_for(self._plain, program, trial.tests) if isinstance(program, Rebuilt) else Edits()
        if failed := self._load(edits):
            return failed
        if not (self._writable and any(map(self._plain.analysis.may_write, trial.tests))):
            return self._test(trial) if trial.tests else Run()
        layout = self._project.layout
        built = [*self._edited_files(), layout.out]
        before = self._sandbox.signatures(built)
        try:
            return self._test(trial)
        finally:
            # Confirming a kill runs the test again, so keep the build unless the test has changed it.
            self._is_built = self._sandbox.signatures(built) == before
            kept = [*built, layout.cache / CACHE_FILE] if self._is_built else []
            self._sandbox.reset(self._writable, self._plain.output.sandbox, map(self._sandbox.at, kept))

    def _edited_files(self) -> list[Path]:
        edited = [self._project.layout.path(source.path) for source in self._edits.sources]
        pinning = [file for pin in self._plain.pins for file in pin.files] if edited else []
        return [self._sandbox.real(self._sandbox.at(file).resolve()) for file in (*edited, *pinning)]

    def _load(self, edits: Edits) -> Run | None:
        """Returns a Run only if the build fails."""
        if self._is_built and edits == self._edits:
            return None
        layout, pins = self._project.layout, self._plain.pins
        if stale := self._edited_files():
            self._sandbox.reset([*stale, layout.out, layout.cache], self._plain.output.sandbox)
        self._plain.output.relocate(self._sandbox)
        self._edits = edits
        for source in edits.sources:
            self._sandbox.write(layout.path(source.path), source.text)
        failure = build_following(pins, self._sandbox, self._build)
        self._is_built = failure is None
        return Run(problem=Problem.PIN, log=failure.cannot_follow) if isinstance(failure, Pin) else failure

    def _build(self) -> Run | None:
        skipped, limit = self._edits.skipped, build_time_limit(self._plain.seconds)
        if skipped and self._edits.is_exact:
            units = [unit for unit, name in self._plain.output.names.items() if name in skipped]
            built = self._project.build(self._sandbox, [], limit, self._stand_ins() | omitting(units))
        else:
            built = self._project.build(self._sandbox, skipping(skipped), limit)
        if built.returncode == 0:
            return None
        problem = Problem.COMPILER if is_rejection(built.output) else Problem.TOOLING
        return Run(problem=problem, log=self._sandbox.as_real(built.log))

    def _test(self, trial: Trial) -> Run:
        if not any(self._plain.analysis.footprint(test).loads_artifacts for test in trial.tests):
            return self._test_matching(trial)
        build = BuildOutput(self._project, self._sandbox)
        build.write_cache(
            scope.with_every_file(build, build.cache["files"], {test.file for test in trial.tests})
        )
        try:
            return self._test_matching(trial)
        finally:
            scope.undo(build)

    def _test_matching(self, trial: Trial) -> Run:
        aliases = {test.whole_suite: test.suite for test in trial.tests}
        words = [
            *skipping(self._edits.skipped),
            "--match-contract",
            f"{exactly(aliases.values())}|{scope.SUITE_PATTERN}",
        ]
        pattern = exactly([scope.TEST, *(test.name for test in trial.tests)])
        if trial.tests[0].name and len(pattern) < _MAX_PATTERN:
            words += ["--match-test", pattern]
        for stop in [["--fail-fast"], []] if trial.stop_early else [[]]:
            self._tester.failures.clear()
            self._tester.failures.lay_out(aliases, trial.counterexample)
            forge_run = self._tester.run(trial, [*words, *stop], {}, trial.timeout)
            entries = self._tester.entries_for(forge_run, trial, aliases)
            # The patterns can let in other tests, and one of those failing must not cut ours short.
            if not self._tester.is_cut_short(forge_run, trial, entries):
                break
        if isinstance(trial.program, Original):
            self._plain.analysis.remember(entries)
        return self._tester.conclude(forge_run, trial, entries)
