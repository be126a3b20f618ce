"""The project built as it is: what every worker starts from, and what is known of its tests."""

import threading
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from core.campaign.baseline import no_tests
from core.campaign.pins import BuiltContract, Pin, creation_code, find_pins
from core.campaign.protocol import TestId
from core.campaign.workspace import Mirror
from core.solidity.call_graph import imported_by
from core.solidity.outline import Declaration, Place
from integrations.campaign.cheatcodes import Effect
from integrations.campaign.footprints import Footprints, SolidityFootprint, TestSettings, is_test
from integrations.forge.build import Build, signatures
from integrations.forge.gas_snapshots import GasSnapshots
from integrations.forge.project import ForgeProject
from integrations.forge.results import Entry, last_json


class PlainBuild:
    def __init__(self, project: ForgeProject) -> None:
        self.project = project
        layout, mirror = project.layout, project.new_copy("plain")
        built = project.build(mirror)
        if built.returncode:
            raise project.does_not_build(built, mirror)
        self.seconds = built.seconds
        self.leftovers = project.add_leftover_artifacts(mirror)
        listed = _list_tests(project, mirror)
        self.build = Build(project, mirror)
        # forge 1.8 lists abstract suites too.
        suites = self.build.suites
        self.listed = {
            s: tests for s, tests in listed.items() if s in suites and creation_code(suites[s].file)
        }
        self.suite_files = {suite.file for suite in self.listed}
        self.facts: dict[TestId, Entry] = {}
        self.pass_despite_outages: set[TestId] = set()  # with no mutant on
        self.gas_snapshots = (
            GasSnapshots(mirror.at(layout.snapshots)) if layout.checks_gas_snapshots else None
        )
        self.graph = project.read_call_graph()
        settings = TestSettings(
            bool(layout.config.eth_rpc_url), layout.can_read(layout.out), layout.checks_gas_snapshots
        )
        self._footprints = Footprints(
            self.graph, self.build.imports, project.mutated, self.is_test_code, settings
        )
        self.pins = self._find_pins()
        self._signatures = cache(lambda suite: signatures(self.build.suites[suite].file))
        self.tests_in = cache(self._tests_in)
        self._remembering = threading.Lock()

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> SolidityFootprint:
        # An invariant test calls functions that nothing names. Which ones, the fuzzer's own count tells.
        fuzzed = self.facts[test].fuzzed_functions if test in self.facts else None
        contract, name = test.suite.partition(".")[0], test.without_parameters.name
        return self._footprints.of(test.file, contract, name, fuzzed, frozenset(seen))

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

    def is_test_code(self, name: str) -> bool:
        return name in self.suite_files or self.project.is_test_code(name)

    def remember(self, entries: Mapping[TestId, Entry]) -> None:
        # Replaced, not updated: other threads iterate over it.
        with self._remembering:
            self.facts = {**entries, **self.facts}

    def may_write(self, test: TestId) -> bool:
        writes = self.footprint(test).effects & (Effect.WRITES_FILES | Effect.RUNS_PROGRAMS)
        return bool(writes or self.project.layout.corpora)

    def _tests_in(self, file: str) -> list[Declaration]:
        declarations = (found[0] for place, found in self.graph.at.items() if place.path == file)
        return [declaration for declaration in declarations if is_test(declaration)]

    def _find_pins(self) -> list[Pin]:
        project, build = self.project, self.build
        contracts = [
            BuiltContract(artifact.contract, project.layout.out / artifact.entry["path"], sources)
            for suite, artifact in build.suites.items()
            if suite not in self.listed
            and not project.mutated.isdisjoint(sources := imported_by(build.imports, [suite.file]))
        ]
        others = (name for name in project.contents.files if not name.endswith(".sol"))
        data = (name for name in others if not (project.is_built(name) or project.is_dependency(name)))
        files = [*map(project.layout.path, (*build.imports, *data)), *self.leftovers]
        return find_pins(build.mirror, project.layout.root, contracts, files)


def _list_tests(project: ForgeProject, mirror: Mirror) -> dict[TestId, list[TestId]]:
    """By suite. forge gives their names without the parameters."""
    answer = project.forge(mirror, ["test", "--list", "--json", *project.arguments.for_test])
    if answer.returncode:
        raise project.does_not_build(answer, mirror)
    if not (files := last_json(answer.stdout)):
        raise no_tests()
    return {
        (suite := TestId(project.name_of(unit, mirror), name)): [suite._replace(name=test) for test in tests]
        for unit, suites in sorted(files.items())
        for name, tests in suites.items()
    }
