"""The files of a finished switched build, made ready for workers to copy."""

import json
from functools import cache
from pathlib import Path

from core.campaign.programs import SwitchedBuild
from core.campaign.trial import TestId
from core.mutation.schemata import switch
from integrations.forge.build_output import BuildOutput
from integrations.forge.built_project import BuiltProject


class SwitchedOutput:
    def __init__(self, plain: BuiltProject, build: SwitchedBuild) -> None:
        self._plain = plain
        self.output = BuildOutput(plain.project, build.sandbox)
        self.canaries = [
            suite._replace(name=switch.CANARY_TEST)
            for suite in self.output.suites
            if suite.suite.startswith(switch.CANARY_SUITE)
        ]
        self.links_switches = cache(self._links_switches)
        if plain.leftovers:
            plain.project.add_leftover_artifacts(build.sandbox)
        if not any(plain.analysis.footprint(suite).reads_artifacts for suite in plain.listed):
            for artifact in self.output.artifacts():
                _slim(artifact.file)
        self._put_back_sources(build)

    def _links_switches(self, suite: TestId) -> bool:
        libraries = self.output.libraries_of(self.output.suites[suite])
        return any(switch.MARKER.encode() in library.file.read_bytes() for library in libraries)

    def _put_back_sources(self, build: SwitchedBuild) -> None:
        """The fuzzer draws on the literals in the sources; ours must not crowd out the project's."""
        plain, project = self._plain.output, self._plain.project
        hashes = {plain.names[unit]: file["contentHash"] for unit, file in plain.cache["files"].items()}
        for name in build.mutated:
            build.sandbox.write(project.layout.path(name), project.read(name).text)
        for unit, file in self.output.cache["files"].items():
            file["contentHash"] = hashes[self.output.names[unit]]
        self.output.write_cache(self.output.cache["files"])


def _slim(file: Path) -> None:
    """forge reads every artifact on every run, and these parts are most of each."""
    artifact = json.loads(file.read_bytes())
    for part in "ast", "metadata", "rawMetadata":
        artifact.pop(part, None)
    for code in "bytecode", "deployedBytecode":
        (artifact.get(code) or {}).pop("sourceMap", None)
    file.write_text(json.dumps(artifact))
