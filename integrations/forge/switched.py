"""A worker's copy of the switched build. Selecting a mutant edits artifacts; nothing is compiled.

A suite's artifact embeds the contracts that it creates. So each trial gets a twin of the artifact,
with its own switch position and only its own tests in the ABI, and one forge process runs many twins.
"""

import copy
import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from core.campaign.markers import Markers
from core.campaign.protocol import Inputs, Outcome, Run, TestId, Trial
from core.campaign.workspace import Mirror
from core.grouping import grouped
from core.mutation import switch
from integrations.forge.arguments import quoted
from integrations.forge.build import Build
from integrations.forge.plain import PlainBuild
from integrations.forge.results import Entry
from integrations.forge.testing import Tester, suite_of

_TWINS = "understudy-twins"
# The user's filters chose the tests already, and must not hide the canaries.
_ONLY_TWINS = {
    f"FOUNDRY_{name}": quoted(pattern)
    for name, pattern in {
        "MATCH_CONTRACT": r"\.twin\d+$",
        "NO_MATCH_CONTRACT": "^$",
        "MATCH_TEST": ".",
        "NO_MATCH_TEST": "^$",
        "MATCH_PATH": "**",
        "NO_MATCH_PATH": "understudy-no-path",
    }.items()
}
_TEST_PREFIXES = ("test", "invariant", "statefulFuzz", "table")
_OUT_OF_GAS = re.compile(r"OutOfGas|MemoryOOG|out of gas", re.IGNORECASE)


class SwitchedCopy:
    def __init__(self, plain: PlainBuild, built: Mirror, mutated: Sequence[str], folder: Path) -> None:
        self._plain = plain
        project, layout = plain.project, plain.project.layout
        self._writable = layout.writable
        private = [layout.out, layout.cache, *self._writable]
        mirror = built.clone(folder / "switched", private)
        Build(project, built).relocate(mirror)
        self._build = Build(project, mirror)
        self._put_back_sources(mutated)
        for artifact in self._build.artifacts():
            _slim(artifact.file)
        self._clean = mirror.clone(folder / "clean", private) if self._writable else None
        self._tester = Tester(project, mirror)
        self._variables = project.compilers.refusing(folder / "compilers") | _size_limit(plain) | _ONLY_TWINS
        self._without_suites = _unlisted(self._build, plain.suites)
        self._markers = Markers(self._build.out.rglob("*"))
        self._template = lru_cache(maxsize=64)(self._read_template)

    def run(self, trials: Sequence[Trial], *, shared: bool, capped: bool) -> list[Run]:
        """Unless `shared`, the one trial's position is also set in every real artifact."""
        aliases = self._write_twins(trials, self._without_suites if shared else self._build.cache["files"])
        if not shared and isinstance(position := trials[0].program, int):
            self._markers.set_to(position)
        config = self._plain.project.layout.config
        gas_limit = min(config.gas_limit, self._gas_cap(trials)) if capped else config.gas_limit
        variables = self._variables | {"FOUNDRY_GAS_LIMIT": quoted(str(gas_limit))}
        variables["FOUNDRY_BLOCK_GAS_LIMIT"] = quoted(str(config.block_gas_limit or config.gas_limit))
        stop = ["--fail-fast"] if len(trials) == 1 and trials[0].stop_early else []
        timeout = trials[0].timeout and trials[0].timeout + 5 * sum(
            trial.expected_seconds for trial in trials[1:]
        )
        session = self._tester.run(trials[0], stop, variables, timeout)
        found = [
            self._tester.entries_for(session, t, names) for t, names in zip(trials, aliases, strict=True)
        ]
        runs = [
            self._tester.conclude(
                session, entries, [t for t, e in entries.items() if self._short_of_gas(t, e, gas_limit)]
            )
            for entries in found
        ]
        if not shared:
            self._undo(trials[0])
        if session.overflowed and len(tests := trials[0].tests) > 1:
            halves = (replace(trials[0], tests=half) for half in (tests[::2], tests[1::2]))
            parts = [run for half in halves for run in self.run([half], shared=shared, capped=capped)]
            return [Run({test: result for part in parts for test, result in part.results.items()})]
        # forge reports no gas for a set-up, so only the real limit tells whether the cap failed it.
        unsure = [
            i for i, entries in enumerate(found) if capped and any(e.is_set_up for e in entries.values())
        ]
        if unsure:
            for index, run in zip(
                unsure, self.run([trials[i] for i in unsure], shared=shared, capped=False), strict=True
            ):
                runs[index] = run
        return runs

    def _put_back_sources(self, mutated: Sequence[str]) -> None:
        """The fuzzer draws on the literals in the sources; ours must not crowd out the project's."""
        plain, project = self._plain.build, self._plain.project
        hashes = {plain.names[unit]: file["contentHash"] for unit, file in plain.cache["files"].items()}
        for name in mutated:
            self._build.mirror.write(project.layout.path(name), project.read(name).text)
        for unit, file in self._build.cache["files"].items():
            file["contentHash"] = hashes[self._build.names[unit]]
        self._build.cache_file.write_text(json.dumps(self._build.cache))

    def _write_twins(self, trials: Sequence[Trial], listed: Mapping[str, Any]) -> list[dict[TestId, str]]:
        """Returns, for each trial, the name that each of its suites runs under."""
        folder = self._build.out / _TWINS
        shutil.rmtree(folder, ignore_errors=True)
        self._tester.clear()
        files = dict(listed)
        aliases: list[dict[TestId, str]] = [{} for _ in trials]
        numbers = count()
        for trial, names in zip(trials, aliases, strict=True):
            assert isinstance(trial.program, int)
            for suite, tests in grouped(trial.tests, suite_of).items():
                artifact = self._build.suites[suite]
                # forge finds a suite's inline settings by the part of its name before the dot.
                names[suite] = alias = f"{suite.suite}.twin{next(numbers)}"
                abi, code = self._template(suite)
                wanted = {test.name for test in tests}
                kept = [item for signature, item in abi if signature is None or signature in wanted]
                folder.mkdir(exist_ok=True)
                text = b'{"abi":%b,%b}' % (json.dumps(kept).encode(), switch.set_to(trial.program, code))
                (folder / f"{alias}.json").write_bytes(text)
                listing = {
                    artifact.version: {artifact.profile: artifact.entry | {"path": f"{_TWINS}/{alias}.json"}}
                }
                file = files[artifact.unit]
                files[artifact.unit] = file | {"artifacts": file["artifacts"] | {alias: listing}}
            self._tester.prepare(trial, names)
        self._build.cache_file.write_text(json.dumps(self._build.cache | {"files": files}))
        return aliases

    def _read_template(self, suite: TestId) -> tuple[list[tuple[str | None, Any]], bytes]:
        """A suite's ABI, with the signature of each test, and the JSON members that hold its code."""
        artifact = json.loads(self._build.suites[suite].file.read_bytes())
        is_invariant = any(item.get("name", "").startswith(_TEST_PREFIXES[1:3]) for item in artifact["abi"])
        parts = ["bytecode", *(["deployedBytecode"] if is_invariant else [])]
        code = {part: artifact[part] for part in parts}
        items = [item for item in artifact["abi"] if item["type"] != "event"]
        return [(_test_signature(item), item) for item in items], json.dumps(code)[1:-1].encode()

    def _undo(self, trial: Trial) -> None:
        self._markers.set_to(switch.OFF)
        if self._clean and any(
            test in self._plain.facts and self._plain.may_write(test) for test in trial.tests
        ):
            self._build.mirror.reset(self._writable, self._clean)

    def _gas_cap(self, trials: Sequence[Trial]) -> int:
        """Ample for these tests, yet it ends an endless loop in a blink. Reaching it calls for a rebuild."""
        tests = [test for trial in trials for test in trial.tests]
        code_bytes = max(len(self._template(suite)[1]) // 2 for suite in set(map(suite_of, tests)))
        return 5_000_000 + 250 * code_bytes + 30 * max(self._plain.facts[test].gas for test in tests)

    def _short_of_gas(self, test: TestId, entry: Entry, limit: int) -> bool:
        plain = self._plain.facts.get(test)
        if plain is None or "InvalidFEOpcode" in entry.reason:  # how Solidity before 0.8 fails an assertion
            return False
        # A call that runs out of gas leaves its caller a 64th, and shows as a plain revert.
        if entry.inputs is Inputs.FIXED and entry.gas > limit // 2 > plain.gas:
            return True
        is_slow = entry.seconds > 1 + 3 * plain.seconds
        return entry.outcome is Outcome.FAILED and (is_slow or bool(_OUT_OF_GAS.search(entry.reason)))


def _slim(file: Path) -> None:
    """forge reads every artifact on every run, and these parts are most of each."""
    artifact = json.loads(file.read_bytes())
    for part in "ast", "metadata", "rawMetadata":
        artifact.pop(part, None)
    for code in "bytecode", "deployedBytecode":
        (artifact.get(code) or {}).pop("sourceMap", None)
    file.write_text(json.dumps(artifact))


def _unlisted(build: Build, suites: Sequence[TestId]) -> dict[str, Any]:
    """The cache's files without these suites, which are the largest artifacts."""
    files = copy.deepcopy(build.cache["files"])
    for artifact in (build.suites[suite] for suite in suites if suite in build.suites):
        files[artifact.unit]["artifacts"].pop(artifact.contract, None)
    return dict(files)


def _size_limit(plain: PlainBuild) -> dict[str, str]:
    """Switches must not trip a size limit that no mutant comes near."""
    limit = plain.project.layout.config.code_size_limit
    if not limit:
        return {}
    codes = (json.loads(a.file.read_bytes()).get("deployedBytecode") or {} for a in plain.build.artifacts())
    is_near = switch.is_near_size_limit((len(code.get("object", "")) // 2 for code in codes), limit)
    return {} if is_near else {"FOUNDRY_CODE_SIZE_LIMIT": str(2**31)}


def _test_signature(item: Mapping[str, Any]) -> str | None:
    is_test = item["type"] == "function" and item["name"].startswith(_TEST_PREFIXES)
    return item["name"] + _tuple(item["inputs"]) if is_test else None


def _tuple(parameters: Sequence[Mapping[str, Any]]) -> str:
    types = (
        _tuple(p["components"]) + p["type"].removeprefix("tuple") if "components" in p else p["type"]
        for p in parameters
    )
    return f"({','.join(types)})"
