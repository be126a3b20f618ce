"""What each test depends on. A Solidity test's source tells that, and a JavaScript test's first run."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache

from core.campaign.storage.contents import environment
from core.campaign.tool import Footprint
from core.campaign.trial import TestId
from core.mutation.equivalence import Users, users_of
from core.solidity.call_graph import imported_by
from core.solidity.outline import Place
from core.support.hashing import digest
from integrations.campaign.sources import is_test_path
from integrations.hardhat import javascript
from integrations.hardhat.artifacts import HardhatArtifact
from integrations.hardhat.project import HardhatProject
from integrations.hardhat.units import Units
from integrations.hardhat.usage import Usage
from integrations.solidity_tests.cheatcodes import Effect
from integrations.solidity_tests.footprints import Footprints, SolidityFootprint, TestSettings


def is_solidity(test: TestId) -> bool:
    return test.file.endswith(".sol")


class HardhatAnalysis:
    def __init__(
        self,
        project: HardhatProject,
        units: Units,
        artifacts: Sequence[HardhatArtifact],
        mutated: Collection[str],
    ) -> None:
        self._project = project
        self.call_graph = graph = project.read_call_graph()
        self._test_files = {*project.suite_files, *(name for names in units.files.values() for name in names)}
        self._usage = {unit: Usage.observed(answer) for unit, answer in units.answers.items()}
        self._units = units
        self._deployed = {
            unit: frozenset((a.source, a.name) for a in artifacts if a.ending in answer["sentCode"])
            for unit, answer in units.answers.items()
        }
        settings = TestSettings(project.solidity_forks)
        self._footprints = Footprints(graph, project.imports, mutated, self.is_test_code, settings)
        self._of_any_caller = cache(self._footprints.of_any_caller)
        self._of_unit = cache(self._footprint_of_unit)
        self.limits_gas_in_constructor = cache(self._limits_gas_in_constructor)

    def footprint(self, test: TestId, seen: Collection[Place] = ()) -> Footprint:
        if is_solidity(test):
            # The config, which every test depends on, can read variables.
            return replace(self._of_solidity(test, seen), reads_surroundings=True)
        return self._of_unit(test)

    def fingerprint(self, test: TestId) -> str | None:
        usage = self._project.usage | (
            self._usage_of_solidity(test) if is_solidity(test) else self._usage_of_unit(test)
        )
        if not usage.is_repeatable:
            return None
        # Every file counts, but for the other test files that this one does not use.
        unrelated = self._test_files - usage.files
        return digest(
            self._project.contents.of(lambda name: name not in unrelated),
            environment(None if usage.reads_every_variable else usage.variables),
        )

    def users_of(self, path: str) -> Users:
        return users_of(path, self._project.imports, set(self._project.suite_files), self._project.target)

    def is_outage(self, test: TestId, words: str) -> bool:
        """Whether a failure's words about a server come from EDR, and not from a revert string."""
        footprint = self._of_solidity(test)
        return footprint.uses_network and not any(
            words in self._project.read(f).text for f in footprint.files
        )

    def _of_solidity(self, test: TestId, seen: Collection[Place] = ()) -> SolidityFootprint:
        return self._footprints.of(test.file, test.suite, test.without_parameters.name, None, frozenset(seen))

    def _footprint_of_unit(self, unit: TestId) -> Footprint:
        usage, any_contract = self._usage[unit], self._of_any_caller(None)
        # Only what the unit deploys can measure or limit gas. What it may call is left wide, to be safe.
        deployed = self._of_any_caller(self._deployed[unit])
        uses_network = usage.uses_network or self._project.forks
        uses_outside = uses_network or usage.runs_programs
        return replace(
            deployed,
            named=any_contract.named,
            callable=any_contract.callable,
            has_fixtures=False,
            counts_calls=True,  # a mocking library can
            is_sample=uses_outside or self._units.is_random(unit),
            measures=deployed.measures or any(map(javascript.measures_artifact, self._texts(unit))),
            uses_network=uses_network,
            uses_outside=uses_outside,
            reads_surroundings=True,
        )

    def _usage_of_unit(self, unit: TestId) -> Usage:
        sources = imported_by(self._project.imports, (source for source, _ in self._deployed[unit]))
        named = frozenset[str]().union(*map(javascript.variables_named, self._texts(unit)))
        return self._usage[unit] | Usage(named, sources, uses_network=self._project.forks)

    def _texts(self, unit: TestId) -> Iterator[str]:
        """Of the project's own modules that it loads, apart from generated ones."""
        answer, project = self._units.answers[unit], self._project
        for name in {os.path.relpath(file, answer["root"]) for file in answer["used"]["modules"]}:
            if name in project.contents.files:
                yield project.plain.at(project.root / name).read_text(errors="replace")

    def _usage_of_solidity(self, test: TestId) -> Usage:
        footprint = self._of_solidity(test)
        reads_files = Effect.READS_FILES in footprint.effects
        return Usage(
            variables=footprint.variables,
            files=frozenset(self._test_files) if reads_files else footprint.files,
            reads_every_variable=Effect.READS_ENVIRONMENT in footprint.effects,
            reads_outside=not footprint.is_repeatable or (reads_files and self._project.lets_read_outside),
        )

    def _limits_gas_in_constructor(self, test: TestId) -> bool:
        graph = self.call_graph
        suites = (c for c in graph.outline.contracts.values() if (c.path, c.name) == (test.file, test.suite))
        return any(any(graph.gas_limited_calls(found)) for found in graph.follow(create=suites).declarations)

    def is_test_code(self, name: str) -> bool:
        return name in self._project.suite_files or is_test_path(name)
