"""A worker's copy of the plain build, which is edited and rebuilt for a mutant."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from core.campaign.protocol import Outcome, Problem, Run, TestId, Trial, build_time_limit
from core.solidity.mentions import without_routines
from core.solidity.source import Source
from integrations.forge.plain import PlainBuild
from integrations.forge.testing import Tester, exactly, suite_of

_MAX_PATTERN = 60_000  # characters; the system limits the length of an argument


class RebuiltCopy:
    def __init__(self, plain: PlainBuild, top: Path) -> None:
        self._plain = plain
        self._project = plain.project
        layout = plain.project.layout
        self._writable = layout.writable
        self._mirror = plain.build.mirror.clone(top, [layout.out, layout.cache, *self._writable])
        self._tester = Tester(plain.project, self._mirror)
        self._edited: Sequence[Source] = ()
        self._is_built = False

    def run(self, trial: Trial) -> Run:
        edits = [trial.program] if isinstance(trial.program, Source) else []
        skips: list[str] = []
        if edits and trial.lean:
            edits, skips = self._lean(edits[0], trial.tests)
        try:
            return self._load(edits, skips) or self._test(trial, skips)
        finally:
            if self._writable and any(self._plain.may_write(test) for test in trial.tests):
                self._mirror.reset(self._writable, self._plain.build.mirror)
                self._is_built = False

    def _load(self, edits: Sequence[Source], skips: Sequence[str]) -> Run | None:
        """Returns a Run only if the build fails."""
        if self._is_built and edits == self._edited:
            return None
        layout = self._project.layout
        if self._edited:
            stale = [layout.path(source.path).resolve() for source in self._edited]
            self._mirror.reset([*stale, layout.out, layout.cache], self._plain.build.mirror)
        self._plain.build.relocate(self._mirror)
        self._edited = edits
        for source in edits:
            self._mirror.write(layout.path(source.path), source.text)
        built = self._project.build(self._mirror, skips, build_time_limit(self._plain.seconds))
        self._is_built = built.returncode == 0
        if self._is_built:
            return None
        problem = Problem.COMPILER if "Compiler run failed" in built.output else Problem.TOOLING
        return Run(problem=problem, log=self._mirror.as_real(built.log))

    def _test(self, trial: Trial, skips: Sequence[str]) -> Run:
        aliases = {suite_of(test): test.suite for test in trial.tests}
        words = [*skips, "--match-contract", exactly(aliases.values())]
        if trial.tests[0].name and len(pattern := exactly(test.name for test in trial.tests)) < _MAX_PATTERN:
            words += ["--match-test", pattern]
        for stop in [["--fail-fast"], []] if trial.stop_early else [[]]:
            self._tester.clear()
            self._tester.prepare(trial, aliases)
            session = self._tester.run(trial, [*words, *stop], {}, trial.timeout)
            entries = self._tester.entries_for(session, trial, aliases)
            # The patterns can let in other tests, and one of those failing must not cut ours short.
            failed = any(entry.outcome is Outcome.FAILED for entry in entries.values())
            if session.problem or failed or entries.keys() >= set(trial.tests):
                break
        if trial.program is None:
            self._plain.remember(entries)
        return self._tester.conclude(session, entries)

    def _lean(self, mutated: Source, tests: Sequence[TestId]) -> tuple[list[Source], list[str]]:
        """The edits and arguments that leave all other tests out of the build."""
        footprints = [self._plain.footprint(test) for test in tests]
        if any(footprint.loads_artifacts for footprint in footprints):
            return [mutated], []
        mentions = self._plain.mentions
        edits = [mutated]
        for file in {test.file for test in tests} - {mutated.path}:
            names = {test.name.partition("(")[0] for test in self._plain.facts if test.file == file}
            edits.append(without_routines(self._project.read(file), self._unused(names, tests)))
        needed, edited = mentions.imported_by(test.file for test in tests), {source.path for source in edits}
        stale = (name for name in self._plain.build.imports if edited & mentions.imported_by([name]))
        escaped = [
            re.sub(r"[][*?{}\\]", r"\\\g<0>", name) for name in stale if name not in needed and "/" in name
        ]
        return edits, [word for name in escaped for word in ("--skip", name)]

    def _unused(self, names: set[str], kept: Sequence[TestId]) -> Collection[str]:
        """Of these tests, those that nothing which stays in the build calls or overrides."""
        mentions = self._plain.mentions
        unused = names - {test.name.partition("(")[0] for test in kept}
        files = mentions.imported_by(test.file for test in kept)
        pruned = {test.file for test in kept}
        while True:
            staying = (
                w
                for f in files
                for n, w in mentions.words_in(f).items()
                if f not in pruned or n not in unused
            )
            if not (called := {name for words in staying for name in unused & words}):
                return unused
            unused -= called
