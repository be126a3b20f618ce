"""forge, as the Runner of a campaign."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from core.campaign.pins import Pin
from core.campaign.protocol import Footprint, Inputs, Run, TestId, Trial
from core.mutation import switch
from core.mutation.equivalence import Users, users_of
from core.solidity.call_graph import CallGraph
from core.solidity.outline import Place
from core.solidity.solc import Diagnostic, diagnostics_in
from core.solidity.source import Source
from integrations.forge.build import Build
from integrations.forge.fingerprints import Fingerprints
from integrations.forge.in_place import passes_in_place
from integrations.forge.plain import PlainBuild
from integrations.forge.project import ForgeProject
from integrations.forge.rebuilt import RebuiltCopy
from integrations.forge.switched import SwitchedCopy


class Manner(NamedTuple):
    """What trials in one forge process must have in common."""

    watches: bool
    traced: bool
    replays: bool
    brief: bool
    reseed: int


class ForgeRunner:
    batch_seconds = 4.0
    heeds_brief = True

    def __init__(self, project: ForgeProject) -> None:
        self.project = project
        self.plain: PlainBuild
        self.switched_mirror = project.new_copy("switched")
        self.mutated: Sequence[str] = ()
        self._worker_numbers = count()
        self._fingerprints = cache(lambda: Fingerprints(self.plain))
        self._links_mutants = cache(self._links_switched_library)
        self._switched_build = cache(lambda: Build(project, self.switched_mirror))
        self._can_share = cache(self._is_self_contained)

    def sources(self) -> Iterable[Source]:
        return map(self.project.read, self.project.compilations)

    def build(self) -> list[TestId]:
        self.plain = PlainBuild(self.project)
        return list(self.plain.listed)

    def call_graph(self) -> CallGraph:
        return self.plain.graph

    def pins(self) -> Sequence[Pin]:
        return self.plain.pins

    def passes_in_place(self, tests: Sequence[TestId]) -> bool | None:
        return passes_in_place(self.plain, tests)

    def build_switched(self, sources: Sequence[Source], *, alone: bool = False) -> list[Diagnostic]:
        project, mirror = self.project, self.switched_mirror
        for source in (*map(project.read, self.mutated), *sources):
            mirror.write(project.layout.path(source.path), source.text)
        self.mutated = [source.path for source in sources]
        built = project.build(mirror, ["--", *self.mutated] if alone else ())
        placed = {source.path: source for source in sources}
        if built.returncode:
            return diagnostics_in(built.output, lambda unit: placed.get(project.name_of(unit, mirror)))
        if not alone:
            project.add_leftover_artifacts(mirror)
        return []

    def canaries(self) -> list[TestId]:
        suites = self._switched_build().suites
        return [
            suite._replace(name=switch.CANARY_TEST)
            for suite in suites
            if suite.suite.startswith(switch.CANARY_SUITE)
        ]

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> Footprint:
        return self.plain.footprint(test, seen)

    def fingerprint(self, test: TestId) -> str | None:
        return self._fingerprints().of(test)

    def sharing_key(self, trial: Trial) -> Manner | None:
        if not isinstance(trial.program, int) or trial.program == switch.PROBE:
            return None
        if not all(map(self._can_share, trial.tests)):
            return None
        is_watching = trial.program == switch.WATCH
        return Manner(is_watching, trial.traced, bool(trial.counterexample), trial.brief, trial.reseed)

    def users_of(self, path: str) -> Users:
        return users_of(path, self.plain.build.imports, self.plain.suite_files, self.project.target)

    def new_worker(self) -> "ForgeWorker":
        return ForgeWorker(self, self.project.scratch / f"worker-{next(self._worker_numbers)}")

    def _is_self_contained(self, test: TestId) -> bool:
        """Whether every switch that a test runs is in its own artifact, and it leaves no trace outside."""
        facts = self.plain.facts.get(test)
        # An invariant test recognises its targets by comparing them with the real artifacts.
        if facts is None or facts.inputs is Inputs.RANDOM_CALLS or self.plain.may_write(test):
            return False
        footprint = self.plain.footprint(test)
        return not (
            footprint.loads_artifacts or footprint.uses_outside or self._links_mutants(test.whole_suite)
        )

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
        return self._switched().run(trials, shared=runner.sharing_key(first) is not None)
