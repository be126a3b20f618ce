"""Hashes all that a test's outcome depends on, so that a stored verdict is dropped when any of it changes."""

import os
from functools import cache

from core.campaign.contents import environment
from core.campaign.protocol import TestId
from core.solidity.source import Edit
from core.support.hashing import digest
from integrations.campaign.cheatcodes import Effect
from integrations.campaign.footprints import SolidityFootprint
from integrations.forge.plain import PlainBuild


class Fingerprints:
    def __init__(self, plain: PlainBuild) -> None:
        self._plain = plain
        project = plain.project
        contents, layout = project.contents, project.layout
        leftovers = {os.path.relpath(file, layout.root) for file in plain.leftovers}
        self._settings = contents.of(lambda name: not name.endswith(".sol") and layout.is_read_by_forge(name))
        self._data = contents.of(lambda name: not project.is_built(name))
        self._leftovers = contents.of(leftovers.__contains__)
        self._imported = cache(lambda files, own: digest({f: project.read(f).text for f in files - {own}}))
        dotenv = project.snapshot.at(layout.root / ".env")
        # A value in .env can be made from any other variable.
        self._mixes_variables = dotenv.is_file() and b"$" in dotenv.read_bytes()

    def of(self, test: TestId) -> str | None:
        footprint = self._plain.footprint(test)
        reads_files = Effect.READS_FILES in footprint.effects
        if not footprint.is_repeatable or (reads_files and self._plain.project.layout.reads_outside):
            return None
        return digest(
            self._data if reads_files or footprint.loads_artifacts else self._settings,
            self._leftovers if footprint.loads_artifacts else "",
            self._variables(footprint),
            self._imported(footprint.files, test.file),
            self._own_file(test, footprint),
        )

    def _variables(self, footprint: SolidityFootprint) -> str:
        reads_any = Effect.READS_ENVIRONMENT in footprint.effects or (
            footprint.variables and self._mixes_variables
        )
        return environment(None if reads_any else footprint.variables)

    def _own_file(self, test: TestId, footprint: SolidityFootprint) -> list[str]:
        """Without the other tests, which cannot affect one that does not look at gas or bytecode."""
        source = self._plain.project.read(test.file)
        if footprint.measures or footprint.hashes_code:
            return [source.text]
        others = (other for other in self._plain.tests_in(test.file) if other.place not in footprint.named)
        lines = source.edited(Edit(other.span, "") for other in others).split("\n")
        return [line.strip() for line in lines if line.strip()]
