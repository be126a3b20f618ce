"""Twins: copies of a suite's artifact, each with its own switch position and only its own tests in the ABI.

A suite's artifact embeds the contracts that it creates, so one forge process can run many twins.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from core.campaign.sandbox.markers import Markers
from core.campaign.trial import TestId
from core.mutation.schemata.switch import Setting
from integrations.forge import merged_invariants
from integrations.forge.build_output import Artifact, BuildOutput, signature
from integrations.forge.evm import ARGUMENTS, cheatcode, op, store, with_prologue
from integrations.solidity_tests.footprints import INVARIANT_PREFIXES, TEST_PREFIXES

_PUSH20 = "73"
_CODE = ARGUMENTS + 0x60  # where `etch` has its code in memory


class TwinMaker:
    """Makes the twins of one suite, from its artifact with the switch off."""

    def __init__(self, build: BuildOutput, markers: Markers, suite: TestId) -> None:
        self._markers = markers
        artifact = json.loads(build.suites[suite].file.read_bytes())
        self._abi = [(_test_signature(item), item) for item in artifact["abi"] if item["type"] != "event"]
        self._code: bytes = artifact["bytecode"]["object"].removeprefix("0x").encode()
        self._links: Mapping[str, Any] = artifact["bytecode"].get("linkReferences", {})
        is_invariant = any(test and test.startswith(INVARIANT_PREFIXES) for test, _ in self._abi)
        self._deployed = json.dumps(artifact["deployedBytecode"]).encode() if is_invariant else b""
        self._libraries = [
            (library, _deployed_code(library)) for library in build.libraries_of(build.suites[suite])
        ]
        # A fallback would answer for a merged invariant that was not mocked, and so pass without checking.
        has_fallback = any(item["type"] == "fallback" for item in artifact["abi"])
        can_merge = with_prologue(self._code.decode(), "") is not None and not has_fallback
        self.plain_checks = {test for test, item in self._abi if test and not item["outputs"] and can_merge}

    def artifact(
        self, tests: Collection[str], merged: Sequence[str], setting: Setting, *, shared: bool
    ) -> bytes:
        """`merged` are those `tests` that run as one. Unless `shared`, the libraries are set already."""
        abi = [item for test, item in self._abi if test is None or (test in tests and test not in merged)]
        code = self._markers.applied(setting, self._code).decode()
        links = dict(self._links)
        prologue = ""
        for library, deployed in self._libraries if shared else ():
            if changes := self._markers.changes(setting, deployed):
                prologue += _switching(library, len(deployed) // 2, changes)
                links[library.unit] = {library.contract: [], **links.get(library.unit, {})}
        if merged:
            abi.append(merged_invariants.ABI)
            prologue += merged_invariants.merging_prologue(merged)
        if prologue:
            clearing = op("calldatacopy", 0, op("calldatasize"), op("msize"))
            started = with_prologue(code, prologue + clearing)
            assert started, "only a suite that can take a prologue is shared or merged"
            code = started
        parts = [b'"abi":' + json.dumps(abi).encode()]
        parts.append(
            b'"bytecode":{"object":"0x%b","linkReferences":%b}' % (code.encode(), json.dumps(links).encode())
        )
        if self._deployed:
            parts.append(b'"deployedBytecode":' + self._markers.applied(setting, self._deployed))
        return b"{%b}" % b",".join(parts)


def _switching(library: Artifact, size: int, changes: Mapping[int, bytes]) -> str:
    """forge deploys one copy of a library for all the twins, so each sets the switch in it when it starts."""
    address = _PUSH20 + library.placeholder
    return (
        op("extcodecopy", address, _CODE, 0, size)
        + "".join(op("mstore", _CODE + offset // 2, int(word, 16)) for offset, word in changes.items())
        + store(address, 0x40, size)
        + cheatcode("etch(address,bytes)", 0x60 + size + -size % 32)
    )


def _deployed_code(library: Artifact) -> bytes:
    return (
        str(json.loads(library.file.read_bytes())["deployedBytecode"]["object"]).removeprefix("0x").encode()
    )


def _test_signature(item: Mapping[str, Any]) -> str | None:
    return signature(item) if item["type"] == "function" and item["name"].startswith(TEST_PREFIXES) else None
