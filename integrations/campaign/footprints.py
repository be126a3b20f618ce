"""Reads from a Solidity test's source what it could run, and which cheatcodes it could use."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cache

from core.campaign.protocol import Footprint
from core.solidity.mentions import Mentions

_LIFE_CYCLE = ("setUp", "beforeTestSetup", "afterInvariant")
_LOADS_ARTIFACTS = {
    "getCode",
    "getDeployedCode",
    "deployCode",
    "getArtifactPathByCode",
    "getArtifactPathByDeployedCode",
}
_READS_FILES = {"readFile", "readFileBinary", "readLine", "ffi", "tryFfi"}
_UNREPEATABLE = {
    "ffi",
    "tryFfi",
    "unixTime",
    "createFork",
    "createSelectFork",
    "rpc",
    "eth_getLogs",
    "fsMetadata",
}
_OUTSIDE = {
    *_READS_FILES,
    *_UNREPEATABLE,
    *("writeFile", "writeFileBinary", "writeLine", "writeJson", "writeToml", "copyFile", "removeFile"),
    *("createDir", "removeDir", "readDir", "isFile", "isDir", "dumpState", "loadAllocs", "setEnv"),
}
_READS_LOGS = {"expectEmit", "expectEmitAnonymous", "recordLogs", "startDebugTraceRecording"}
_MEASURES_GAS = {"gasleft", "lastCallGas"}
_INSPECTS_CODE = _LOADS_ARTIFACTS | {"creationCode", "runtimeCode", "codehash", "extcodehash", "extcodecopy"}
_TEST_FRAMEWORK = re.compile(r"forge-std|ds-test")


@dataclass(frozen=True)
class SolidityFootprint(Footprint):
    loads_artifacts: bool
    reads_gas: bool
    is_repeatable: bool


class Footprints:
    def __init__(
        self,
        mentions: Mentions,
        suite_files: Collection[str],
        is_test_code: Callable[[str], bool],
        forks: bool,
    ) -> None:
        self._mentions = mentions
        self._not_suites = [name for name in mentions.files if name not in suite_files]
        self._forks = forks
        self._scope = cache(self._files_loaded)
        self._is_test_code = cache(
            lambda f: f in suite_files or is_test_code(f) or bool(_TEST_FRAMEWORK.search(f))
        )
        self.of = cache(self._footprint)

    def of_file(self, file: str) -> SolidityFootprint:
        """For all the tests of a file at once."""
        names = frozenset(self._mentions.words_in(file))
        # Tests that it inherits, and whatever an invariant test may call, are public too.
        return self.of(file, names, self.public_functions(file))

    def public_functions(self, file: str) -> frozenset[str]:
        files = (path for path in self._scope(file, False) if not _TEST_FRAMEWORK.search(path))
        routines = (routine for path in files for routine in self._mentions.words_in(path).items())
        return frozenset(name for name, words in routines if words & {"public", "external"})

    def _footprint(self, file: str, tests: frozenset[str], also_called: frozenset[str]) -> SolidityFootprint:
        mentions, roots = self._mentions, [*tests, *_LIFE_CYCLE, *also_called]
        files = self._scope(file, False)
        routines, words = mentions.follow(roots, files)
        loads_artifacts = bool(words & (_LOADS_ARTIFACTS | _READS_FILES))
        if loads_artifacts:
            files = self._scope(file, True)
            routines, words = mentions.follow(roots, files)
        in_tests = (mentions.words_in(r.path)[r.name] for r in routines if self._is_test_code(r.path))
        gas_meters = [found for found in in_tests if found & _MEASURES_GAS]
        # The gas of a deployment depends on all of the contract's code.
        own_words: Iterable[set[str]] = (mentions.words_in(file).get(name, set()) for name in tests)
        measures_deployment = bool(gas_meters) and any("new" in found for found in (*own_words, *gas_meters))
        return SolidityFootprint(
            files=files,
            routines=frozenset(routines),
            names_used=mentions.names_used_in(files),
            measures_gas=bool(gas_meters),
            inspects_code=measures_deployment or bool(words & _INSPECTS_CODE),
            reads_logs=bool(words & _READS_LOGS),
            uses_outside=bool(words & _OUTSIDE) or self._forks,
            loads_artifacts=loads_artifacts,
            is_repeatable=not (words & _UNREPEATABLE or self._forks),
            reads_gas="gasleft" in words,
        )

    def _files_loaded(self, file: str, with_artifacts: bool) -> frozenset[str]:
        return self._mentions.imported_by([file, *(self._not_suites if with_artifacts else ())])
