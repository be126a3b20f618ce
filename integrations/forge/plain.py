"""The project built as it is: what every worker starts from, and what is known of its tests."""

import json
import threading
from collections.abc import Collection, Mapping

from core.campaign.baseline import no_tests
from core.campaign.protocol import Inputs, TestId
from core.solidity.mentions import Mentions, Routine
from integrations.campaign.footprints import Footprints, SolidityFootprint
from integrations.forge.build import Build
from integrations.forge.project import ForgeProject
from integrations.forge.results import Entry


class PlainBuild:
    def __init__(self, project: ForgeProject) -> None:
        self.project = project
        mirror = project.snapshot.clone(project.scratch / "plain", ())
        built = project.build(mirror)
        listed = (
            built
            if built.returncode
            else project.forge(mirror, ["test", "--list", "--json", *project.arguments.for_test])
        )
        if listed.returncode:
            raise project.does_not_build(listed, mirror)
        listing = listed.stdout.rstrip().rpartition("\n")[2]
        suites = json.loads(listing) if listing.startswith("{") else {}
        self.suites = sorted(
            {TestId(project.name_of(unit, mirror), name) for unit in suites for name in suites[unit]}
        )
        if not self.suites:
            raise no_tests()
        self.seconds = built.seconds
        self.facts: dict[TestId, Entry] = {}
        self.build = Build(project, mirror)
        self.suite_files = {suite.file for suite in self.suites}
        self.mentions = Mentions(project.read, self.build.imports, self._selectors())
        forks = bool(project.layout.config.eth_rpc_url)
        self._footprints = Footprints(self.mentions, self.suite_files, project.is_test_code, forks)
        self._remembering = threading.Lock()

    def footprint(self, test: TestId, seen: Collection[Routine] = ()) -> SolidityFootprint:
        called = {test.suite.partition(".")[0], *(routine.name for routine in seen)}
        if (facts := self.facts.get(test)) and facts.inputs is Inputs.RANDOM_CALLS:
            # The fuzzer calls functions that nothing names. Which ones, its own count tells.
            called |= facts.fuzzed_functions or self._footprints.public_functions(test.file)
        return self._footprints.of(test.file, frozenset([test.name.partition("(")[0]]), frozenset(called))

    def remember(self, entries: Mapping[TestId, Entry]) -> None:
        # Replaced, not updated: other threads iterate over it.
        with self._remembering:
            self.facts = {**entries, **self.facts}

    def may_write(self, test: TestId) -> bool:
        has_corpus = (
            self.project.layout.config.fuzz.corpus_dir or self.project.layout.config.invariant.corpus_dir
        )
        return not test.name or bool(has_corpus) or self.footprint(test).uses_outside

    def _selectors(self) -> dict[str, str]:
        artifacts = (a for a in self.build.artifacts() if self.build.names[a.unit] not in self.suite_files)
        methods = (
            json.loads(artifact.file.read_bytes()).get("methodIdentifiers", {}) for artifact in artifacts
        )
        return {
            selector: signature.partition("(")[0]
            for found in methods
            for signature, selector in found.items()
        }
