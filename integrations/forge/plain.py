"""The project built as it is: what every worker starts from, and what is known of its tests."""

import json
import threading
from collections.abc import Mapping

from core.campaign.baseline import no_tests
from core.campaign.protocol import TestId
from integrations.forge.build import Build
from integrations.forge.footprints import Footprints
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
        self.footprints = Footprints(
            project, self.build, {suite.file for suite in self.suites}, lambda test: self.facts.get(test)
        )
        self._remembering = threading.Lock()

    def remember(self, entries: Mapping[TestId, Entry]) -> None:
        # Replaced, not updated: other threads iterate over it.
        with self._remembering:
            self.facts = {**entries, **self.facts}

    def may_write(self, test: TestId) -> bool:
        has_corpus = (
            self.project.layout.config.fuzz.corpus_dir or self.project.layout.config.invariant.corpus_dir
        )
        return not test.name or bool(has_corpus) or self.footprints.of(test).uses_outside
