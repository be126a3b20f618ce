"""Hashes all that a test's outcome depends on, so that a stored verdict is dropped when any of it changes."""

from collections.abc import Container, Sequence
from functools import cache

from core.campaign.storage.contents import environment
from core.campaign.trial import TestId
from core.solidity.outline import Declaration
from core.solidity.source import Edit
from core.support.hashing import digest
from integrations.forge.project import ForgeProject
from integrations.solidity_tests.cheatcodes import Effect
from integrations.solidity_tests.footprints import SolidityFootprint


class Fingerprints:
    def __init__(self, project: ForgeProject, leftovers: Container[str]) -> None:
        """`leftovers` are the artifacts in the user's `out` that only a script or another profile built."""
        self._project = project
        contents, layout = project.contents, project.layout
        self._settings = contents.of(lambda name: not name.endswith(".sol") and layout.is_read_by_forge(name))
        self._data = contents.of(lambda name: name not in project.built_files)
        self._leftovers = contents.of(leftovers.__contains__)
        self._imported = cache(lambda files, own: digest({f: project.read(f).text for f in files - {own}}))
        dotenv = project.snapshot.at(layout.root / ".env")
        # A value in .env can be made from any other variable.
        self._mixes_variables = dotenv.is_file() and b"$" in dotenv.read_bytes()

    def of(
        self, test: TestId, footprint: SolidityFootprint, in_its_file: Sequence[Declaration]
    ) -> str | None:
        reads_files = Effect.READS_FILES in footprint.effects
        if not footprint.is_repeatable or (reads_files and self._project.layout.reads_outside):
            return None
        return digest(
            self._data if reads_files or footprint.loads_artifacts else self._settings,
            self._leftovers if footprint.loads_artifacts else "",
            self._variables(footprint),
            self._imported(footprint.files, test.file),
            self._own_file(test, footprint, in_its_file),
        )

    def _variables(self, footprint: SolidityFootprint) -> str:
        reads_any = Effect.READS_ENVIRONMENT in footprint.effects or (
            footprint.variables and self._mixes_variables
        )
        return environment(None if reads_any else footprint.variables)

    def _own_file(
        self, test: TestId, footprint: SolidityFootprint, tests: Sequence[Declaration]
    ) -> list[str]:
        """Without the other tests, which cannot affect one that does not look at gas or bytecode."""
        source = self._project.read(test.file)
        if footprint.measures or footprint.hashes_code:
            return [source.text]
        others = (other for other in tests if other.place not in footprint.named)
        lines = source.edited(Edit(other.span, "") for other in others).split("\n")
        return [line.strip() for line in lines if line.strip()]
