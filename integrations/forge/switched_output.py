"""The files of a finished switched build, made ready for workers to copy."""

import json
import re
from functools import cache, cached_property
from pathlib import Path

from core.campaign.programs import SwitchedBuild
from core.campaign.sandbox.pins import creation_code
from core.campaign.trial import TestId
from core.mutation.schemata import gates, switch
from integrations.forge.build_output import BuildOutput
from integrations.forge.built_project import BuiltProject
from integrations.forge.evm import with_prologue
from integrations.forge.merged_invariants import can_be_merged

_MAX_DIFFERENCE = 0.1  # forge allows 0.15, and immutables differ too
_MAX_BUILD_FIELDS = 2**22  # bytes


class SwitchedOutput:
    def __init__(self, plain: BuiltProject, build: SwitchedBuild) -> None:
        self._plain = plain
        self.output = BuildOutput(plain.project, build.sandbox)
        self.canaries = [
            suite._replace(name=switch.CANARY_TEST)
            for suite in self.output.suites
            if suite.suite.startswith(switch.CANARY_SUITE)
        ]
        self.can_switch_libraries = cache(self._can_switch_libraries)
        self.can_be_merged = cache(lambda test: can_be_merged(plain, test))
        self.unmergeable: set[TestId] = set()  # suites whose merged invariants fail with no mutant on
        if plain.leftovers:
            plain.project.add_leftover_artifacts(build.sandbox)
        if not any(plain.analysis.footprint(suite).reads_artifacts for suite in plain.listed):
            for artifact in self.output.artifacts():
                _slim(artifact.file)
            for file in self.output.out.glob("build-info/*.json"):
                _slim_build_info(file)
        self._put_back_sources(build)

    @cached_property
    def is_recognisable(self) -> bool:
        """Whether each contract still looks like its artifact, with the switch in another position."""
        contracts = (a for name, a in self.output.suites.items() if name in self._plain.output.suites)
        codes = (
            (json.loads(a.file.read_bytes()).get("deployedBytecode") or {}).get("object", "")
            for a in contracts
        )
        return all(_changing_digits(code) <= _MAX_DIFFERENCE * len(code) for code in codes)

    def _can_switch_libraries(self, suite: TestId) -> bool:
        """Whether a twin can put its position into the libraries that it links."""
        artifact = self.output.suites[suite]
        if not any(
            switch.MARKER.encode() in found.file.read_bytes() for found in self.output.libraries_of(artifact)
        ):
            return True
        return with_prologue(creation_code(artifact.file), "") is not None

    def _put_back_sources(self, build: SwitchedBuild) -> None:
        """The fuzzer draws on the literals in the sources; ours must not crowd out the project's."""
        plain, project = self._plain.output, self._plain.project
        hashes = {plain.names[unit]: file["contentHash"] for unit, file in plain.cache["files"].items()}
        for name in build.mutated:
            build.sandbox.write(project.layout.path(name), project.read(name).text)
        for unit, file in self.output.cache["files"].items():
            file["contentHash"] = hashes[self.output.names[unit]]
        self.output.write_cache(self.output.cache["files"])


def _changing_digits(code: str) -> int:
    words = sum(map(code.count, (switch.MARKER, switch.WANTED_PREFIX, switch.REVERSAL)))
    return 64 * words + 2 * len(re.findall(gates.PATTERN, code))


def _slim(file: Path) -> None:
    """forge reads every artifact on every run, and these parts are most of each."""
    artifact = json.loads(file.read_bytes())
    for part in "ast", "metadata", "rawMetadata":
        artifact.pop(part, None)
    for code in "bytecode", "deployedBytecode":
        (artifact.get(code) or {}).pop("sourceMap", None)
    file.write_text(json.dumps(artifact))


def _slim_build_info(file: Path) -> None:
    """With `build_info`, solc's whole input and output follow the few fields that forge needs."""
    with file.open("rb") as opened:
        needed, rest_follows, _ = opened.read(_MAX_BUILD_FIELDS).partition(b',"_format":')
    if rest_follows:
        file.write_bytes(needed + b"}")
