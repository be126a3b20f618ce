"""Reads from a Solidity test's source what it could run, and which cheatcodes it could use."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

from core.campaign.protocol import Footprint, Inputs, TestId
from core.solidity.mentions import Mentions, Routine
from integrations.forge.build import Build
from integrations.forge.project import ForgeProject
from integrations.forge.results import Entry

_LIFE_CYCLE = ("setUp", "beforeTestSetup", "afterInvariant")
_LOADS_ARTIFACTS = {
    "getCode",
    "getDeployedCode",
    "deployCode",
    "getArtifactPathByCode",
    "getArtifactPathByDeployedCode",
}
_READS_FILES = {"readFile", "readFileBinary", "readLine", "ffi", "tryFfi"}
_OUTSIDE = _READS_FILES | {
    *("writeFile", "writeFileBinary", "writeLine", "writeJson", "writeToml", "copyFile", "removeFile"),
    *("createDir", "removeDir", "readDir", "fsMetadata", "isFile", "isDir", "dumpState", "loadAllocs"),
    *("setEnv", "unixTime", "createFork", "createSelectFork", "rpc", "eth_getLogs"),
}
_READS_LOGS = {"expectEmit", "expectEmitAnonymous", "recordLogs", "startDebugTraceRecording"}
_MEASURES_GAS = {"gasleft", "lastCallGas"}
_INSPECTS_CODE = _LOADS_ARTIFACTS | {"creationCode", "runtimeCode", "codehash", "extcodehash", "extcodecopy"}
_TEST_FRAMEWORK = re.compile(r"forge-std|ds-test")


@dataclass(frozen=True)
class ForgeFootprint(Footprint):
    loads_artifacts: bool
    reads_gas: bool


class Footprints:
    def __init__(
        self,
        project: ForgeProject,
        build: Build,
        suite_files: Collection[str],
        facts: Callable[[TestId], Entry | None],
    ) -> None:
        self._facts = facts
        self._project = project
        self._suite_files = suite_files
        self._not_suites = [name for name in build.imports if name not in suite_files]
        selectors = {
            selector: signature.partition("(")[0]
            for artifact in build.artifacts()
            if build.names[artifact.unit] not in suite_files
            for signature, selector in json.loads(artifact.file.read_bytes())
            .get("methodIdentifiers", {})
            .items()
        }
        self.mentions = Mentions(project.read, build.imports, selectors)
        self._scope = cache(self._files_loaded)
        self._is_test_code = cache(self._belongs_to_tests)
        self.of = cache(self._footprint)

    def _footprint(self, test: TestId, seen: frozenset[Routine] = frozenset()) -> ForgeFootprint:
        name = test.name.partition("(")[0]
        roots = [name, test.suite.partition(".")[0], *_LIFE_CYCLE, *(routine.name for routine in seen)]
        files = self._scope(test.file, False)
        if (facts := self._facts(test)) and facts.inputs is Inputs.RANDOM_CALLS:
            # The fuzzer calls functions that nothing names. Which ones, its own count tells.
            roots += facts.fuzzed_functions or self._public_functions(files)
        routines, words = self.mentions.follow(roots, files)
        loads_artifacts = bool(words & (_LOADS_ARTIFACTS | _READS_FILES))
        if loads_artifacts or any(routine.path not in files for routine in seen):
            files = self._scope(test.file, True)
            routines, words = self.mentions.follow(roots, files)
        in_tests = (self.mentions.words_in(r.path)[r.name] for r in routines if self._is_test_code(r.path))
        gas_meters = [found for found in in_tests if found & _MEASURES_GAS]
        # The gas of a deployment depends on all of the contract's code.
        own_words = self.mentions.words_in(test.file).get(name, set())
        measures_deployment = any("new" in found for found in (own_words, *gas_meters))
        return ForgeFootprint(
            files=files,
            routines=frozenset(routines),
            measures_gas=bool(gas_meters),
            inspects_code=measures_deployment or bool(words & _INSPECTS_CODE),
            uses_outside=bool(words & _OUTSIDE) or self._forks_everything,
            reads_logs=bool(words & _READS_LOGS),
            loads_artifacts=loads_artifacts,
            reads_gas="gasleft" in words,
        )

    def _public_functions(self, files: Collection[str]) -> Iterator[str]:
        for file in files:
            words_of = self.mentions.words_in(file)
            yield from (name for name, words in words_of.items() if words & {"public", "external"})

    @property
    def _forks_everything(self) -> bool:
        return bool(self._project.layout.config.eth_rpc_url)

    def _files_loaded(self, file: str, with_artifacts: bool) -> frozenset[str]:
        return self.mentions.imported_by([file, *(self._not_suites if with_artifacts else ())])

    def _belongs_to_tests(self, file: str) -> bool:
        return (
            file in self._suite_files
            or self._project.is_test_code(file)
            or bool(_TEST_FRAMEWORK.search(file))
        )
