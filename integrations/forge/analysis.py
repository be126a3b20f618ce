"""What a Foundry project's tests can do, and what they depend on."""

import re
import threading
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from core.campaign.trial import TestId
from core.mutation.equivalence import Users, users_of
from core.solidity.call_graph import CallGraph
from core.solidity.outline import Declaration, Place
from integrations.forge.fingerprints import Fingerprints
from integrations.forge.project import ForgeProject
from integrations.forge.results import ForgeResult
from integrations.solidity_tests.cheatcodes import Effect
from integrations.solidity_tests.footprints import Footprints, SolidityFootprint, TestSettings, is_test

_INLINE_PERMISSIONS = re.compile(r"forge-config:.*fs[-_]permissions")


class ForgeAnalysis:
    def __init__(
        self,
        project: ForgeProject,
        call_graph: CallGraph,
        imports: Mapping[str, Sequence[str]],
        suite_files: Collection[str],
        built_files: Collection[str],
    ) -> None:
        """`built_files` are the artifacts of this build, by their names from the root."""
        self._project = project
        self._imports = imports
        self._suite_files = suite_files
        self.call_graph = call_graph
        layout = project.layout
        settings = TestSettings(
            bool(layout.config.eth_rpc_url), layout.can_read(layout.out), layout.checks_gas_snapshots
        )
        self._footprints = Footprints(self.call_graph, imports, project.mutated, self.is_test_code, settings)
        self._fingerprints = cache(lambda: Fingerprints(project, project.built_files.difference(built_files)))
        self._sets_permissions = cache(lambda name: bool(_INLINE_PERMISSIONS.search(project.read(name).text)))
        self.tests_in = cache(self._tests_in)
        self.first_results: Mapping[TestId, ForgeResult] = {}  # with no mutant on
        self._remembering = threading.Lock()

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> SolidityFootprint:
        # An invariant test calls functions that nothing names. Which ones, the fuzzer's own count tells.
        fuzzed = self.first_results[test].fuzzed_functions if test in self.first_results else None
        contract, name = test.suite.partition(".")[0], test.without_parameters.name
        return self._footprints.of(test.file, contract, name, fuzzed, frozenset(seen))

    def fingerprint(self, test: TestId) -> str | None:
        return self._fingerprints().of(test, self.footprint(test), self.tests_in(test.file))

    def users_of(self, path: str) -> Users:
        return users_of(path, self._imports, self._suite_files, self._project.target)

    def declarations_of(self, test: TestId) -> list[Declaration]:
        return self._footprints.declarations_of(
            test.file, test.suite.partition(".")[0], test.without_parameters.name
        )

    def cheatcodes_called_by(self, test: TestId) -> set[str]:
        """By the test's own function, and not by its set-up or the fuzzer's calls."""
        return self._footprints.cheatcodes_called_by(self.declarations_of(test))

    def may_set_permissions(self, test: TestId) -> bool:
        """In an inline setting, which would replace the project's."""
        return any(map(self._sets_permissions, self.footprint(test).files))

    def may_write(self, test: TestId) -> bool:
        writes = self.footprint(test).effects & (Effect.WRITES_FILES | Effect.RUNS_PROGRAMS)
        return bool(writes or self._project.layout.corpora)

    def is_test_code(self, name: str) -> bool:
        return name in self._suite_files or self._project.is_test_code(name)

    def remember(self, results: Mapping[TestId, ForgeResult]) -> None:
        # Replaced, not updated: other threads iterate over it.
        with self._remembering:
            self.first_results = {**results, **self.first_results}

    def _tests_in(self, file: str) -> list[Declaration]:
        declarations = (found[0] for place, found in self.call_graph.at.items() if place.path == file)
        return [declaration for declaration in declarations if is_test(declaration)]
