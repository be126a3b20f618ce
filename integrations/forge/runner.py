"""forge, as the Runner of a campaign."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from core.campaign.contents import digest
from core.campaign.protocol import Footprint, Inputs, Run, TestId, Trial
from core.mutation import switch
from core.mutation.equivalence import Users, users_of
from core.solidity.mentions import Routine, without_routines
from core.solidity.solc import Diagnostic, diagnostics_in
from core.solidity.source import Source
from integrations.forge.build import Build
from integrations.forge.plain import PlainBuild
from integrations.forge.project import ForgeProject
from integrations.forge.rebuilt import RebuiltCopy
from integrations.forge.switched import SwitchedCopy
from integrations.forge.testing import suite_of


class Manner(NamedTuple):
    """What trials in one forge process must have in common."""

    capped: bool
    replays: bool
    brief: bool
    reseed: int


class ForgeRunner:
    batch_seconds = 4.0
    heeds_brief = True

    def __init__(self, project: ForgeProject) -> None:
        self.project = project
        self.plain: PlainBuild
        self.switched_mirror = project.snapshot.clone(project.scratch / "switched", ())
        self.mutated: Sequence[str] = ()
        self._worker_numbers = count()
        self._data_files = cache(lambda: project.contents.of(lambda name: not name.endswith(".sol")))
        self._files_but = cache(lambda files, own: digest({f: project.read(f).text for f in files - {own}}))
        self._links_mutants = cache(self._links_switched_library)
        self._switched_build = cache(lambda: Build(project, self.switched_mirror))
        self._can_share = cache(self._is_self_contained)

    def sources(self) -> Iterable[Source]:
        return map(self.project.read, self.project.compilations)

    def build(self) -> list[TestId]:
        self.plain = PlainBuild(self.project)
        return self.plain.suites

    def build_switched(self, sources: Sequence[Source], *, alone: bool = False) -> list[Diagnostic]:
        project, mirror = self.project, self.switched_mirror
        for source in (*map(project.read, self.mutated), *sources):
            mirror.write(project.layout.path(source.path), source.text)
        self.mutated = [source.path for source in sources]
        built = project.build(mirror, ["--", *self.mutated] if alone else ())
        placed = {source.path: source for source in sources}
        if built.returncode:
            return diagnostics_in(built.output, lambda unit: placed.get(project.name_of(unit, mirror)))
        return []

    def canaries(self) -> list[TestId]:
        suites = self._switched_build().suites
        return [
            suite._replace(name=switch.CANARY_TEST)
            for suite in suites
            if suite.suite.startswith(switch.CANARY_SUITE)
        ]

    def footprint(self, test: TestId, seen: Collection[Routine] = ()) -> Footprint:
        return self.plain.footprint(test, seen)

    def fingerprint(self, test: TestId) -> str | None:
        footprint, contents = self.plain.footprint(test), self.project.contents
        if not footprint.is_repeatable:
            return None
        if footprint.uses_outside:
            return contents.of()
        # Data files are few, and some cheatcodes that read them have names too common to look for.
        parts = [self._data_files(), self._files_but(footprint.files, test.file)]
        source = self.project.read(test.file)
        if not (footprint.measures_gas or footprint.inspects_code):
            # Another test in the same file cannot affect this one.
            others = {other.name.partition("(")[0] for other in self.plain.facts if other.file == test.file}
            source = without_routines(source, others - {routine.name for routine in footprint.routines})
        return digest(parts, [line.strip() for line in source.text.split("\n") if line.strip()])

    def sharing_key(self, trial: Trial) -> Manner | None:
        if not isinstance(trial.program, int) or trial.program == switch.PROBE:
            return None
        if not all(map(self._can_share, trial.tests)):
            return None
        return Manner(self.can_cap_gas(trial), bool(trial.counterexample), trial.brief, trial.reseed)

    def can_cap_gas(self, trial: Trial) -> bool:
        return trial.program not in (switch.OFF, switch.PROBE, switch.CANARY) and all(
            self.plain.facts[test].inputs is Inputs.FIXED and not self.plain.footprint(test).reads_gas
            for test in trial.tests
        )

    def users_of(self, path: str) -> Users:
        return users_of(path, self.plain.mentions, self.plain.suite_files, self.project.target)

    def new_worker(self) -> "ForgeWorker":
        return ForgeWorker(self, self.project.scratch / f"worker-{next(self._worker_numbers)}")

    def _is_self_contained(self, test: TestId) -> bool:
        """Whether every switch that a test runs is in its own artifact, and it leaves no trace outside."""
        facts = self.plain.facts.get(test)
        # An invariant test recognises its targets by comparing them with the real artifacts.
        if facts is None or facts.inputs is Inputs.RANDOM_CALLS or self.plain.may_write(test):
            return False
        return not (self.plain.footprint(test).loads_artifacts or self._links_mutants(suite_of(test)))

    def _links_switched_library(self, suite: TestId) -> bool:
        build = self._switched_build()
        libraries = build.libraries_of(build.suites[suite])
        return any(switch.MARKER.encode() in library.file.read_bytes() for library in libraries)


class ForgeWorker:
    def __init__(self, runner: ForgeRunner, folder: Path) -> None:
        self._runner = runner
        self._rebuilt = cache(lambda: RebuiltCopy(runner.plain, folder / "plain"))
        self._switched = cache(
            lambda: SwitchedCopy(runner.plain, runner.switched_mirror, runner.mutated, folder)
        )

    def run(self, trials: Sequence[Trial]) -> list[Run]:
        first, runner = trials[0], self._runner
        if not isinstance(first.program, int):
            return [self._rebuilt().run(first)]
        return self._switched().run(
            trials, shared=runner.sharing_key(first) is not None, capped=runner.can_cap_gas(first)
        )
