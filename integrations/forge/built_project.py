"""The project built as it is: what every worker starts from."""

import os
from collections.abc import Iterable
from functools import cache

from core.campaign.preparation.baseline import no_tests
from core.campaign.sandbox.pins import BuiltContract, Pin, creation_code, find_pins
from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.trial import TestId
from core.solidity.call_graph import imported_by
from core.support.workers import threads
from integrations.forge.analysis import ForgeAnalysis
from integrations.forge.build_output import BuildOutput, signatures
from integrations.forge.gas_snapshots import GasSnapshots
from integrations.forge.kept_builds import KeptBuilds
from integrations.forge.project import ForgeProject
from integrations.forge.results import last_json

_LONG_BUILD_SECONDS = 600


class BuiltProject:
    def __init__(self, project: ForgeProject, kept: KeptBuilds) -> None:
        self.project = project
        layout, sandbox = project.layout, project.new_copy("plain")
        is_restored = kept.restore(sandbox)
        with threads(1) as pool:
            call_graph = pool.submit(project.read_call_graph)
            built = project.build(sandbox)
            if built.returncode:
                raise project.does_not_build(built, sandbox)
            listed = _list_tests(project, sandbox)
        # Of a whole build, which a mutant may need.
        self.seconds = max(built.seconds, _LONG_BUILD_SECONDS) if is_restored else built.seconds
        kept.keep(sandbox, built.seconds)
        self.output = BuildOutput(project, sandbox)
        # forge 1.8 lists abstract suites too.
        suites = self.output.suites
        self.listed = {
            s: tests for s, tests in listed.items() if s in suites and creation_code(suites[s].file)
        }
        out = self.output.out
        artifacts = {os.path.relpath(sandbox.real(file), layout.root) for file in out.rglob("*")}
        self.analysis = ForgeAnalysis(
            project, call_graph.result(), self.output.imports, {s.file for s in self.listed}, artifacts
        )
        loads_artifacts = any(self.analysis.footprint(suite).loads_artifacts for suite in self.listed)
        self.leftovers = project.add_leftover_artifacts(sandbox) if loads_artifacts else []
        self.pass_despite_outages: set[TestId] = set()  # with no mutant on
        self.gas_snapshots = (
            GasSnapshots(sandbox.at(layout.snapshots)) if layout.checks_gas_snapshots else None
        )
        self.pins = self._find_pins()
        self._signatures = cache(lambda suite: signatures(self.output.suites[suite].file))

    def tests_of(self, chosen: Iterable[TestId]) -> list[TestId]:
        """With each whole suite replaced by its tests."""
        return [
            test._replace(name=signature)
            for test in chosen
            for signature in ([test.name] if test.name else self._signatures(test))
            if test.name or test._replace(name=signature).without_parameters in self.listed[test]
        ]

    def prepares_each_test(self, suite: TestId) -> bool:
        return suite in self.listed and "beforeTestSetup(bytes4)" in self._signatures(suite)

    def has_saved_failures(self, suite: TestId) -> bool:
        """Whether the project keeps failing inputs for it, which forge tries first."""
        folders = map(self.project.snapshot.at, self.project.layout.saved_failures().values())
        return any((folder / "failures" / suite.suite).exists() for folder in folders)

    def _find_pins(self) -> list[Pin]:
        project, build = self.project, self.output
        contracts = [
            BuiltContract(
                artifact.contract,
                project.layout.out / artifact.entry["path"],
                imported_by(build.imports, [suite.file]),
            )
            for suite, artifact in build.suites.items()
            if suite not in self.listed
        ]
        others = (name for name in project.contents.files if not name.endswith(".sol"))
        data = (name for name in others if not (name in project.built_files or project.is_dependency(name)))
        files = [*map(project.layout.path, (*build.imports, *data)), *self.leftovers]
        return find_pins(build.sandbox, project.layout.root, contracts, project.mutated, files)


def _list_tests(project: ForgeProject, sandbox: Sandbox) -> dict[TestId, list[TestId]]:
    """By suite. forge gives their names without the parameters."""
    answer = project.forge(sandbox, ["test", "--list", "--json", *project.arguments.for_test])
    if answer.returncode:
        raise project.does_not_build(answer, sandbox)
    if not (files := last_json(answer.stdout)):
        raise no_tests()
    return {
        (suite := TestId(project.name_of(unit, sandbox), name)): [suite._replace(name=test) for test in tests]
        for unit, suites in sorted(files.items())
        for name, tests in suites.items()
    }
