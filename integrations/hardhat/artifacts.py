"""The contracts of the plain build: which of them a test deploys, and whose init-code hash is pinned."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from core.campaign.sandbox.pins import BuiltContract, Pin, find_pins
from core.solidity.call_graph import imported_by
from integrations.hardhat.project import HardhatProject

_TELLING_DIGITS = 128  # the end of the code, which holds the hash of its source unless that is turned off


@dataclass(frozen=True)
class HardhatArtifact:
    source: str
    name: str
    file: Path  # as a path in the user's tree
    ending: str  # of its deployed code, in hex


def read_artifacts(project: HardhatProject) -> list[HardhatArtifact]:
    """Those that have code."""
    artifacts = []
    for file in sorted(project.plain.at(project.artifacts).rglob("*.json")):
        if file.parent.name == "build-info" or ".dbg" in file.suffixes:
            continue
        fields = json.loads(file.read_bytes())
        if isinstance(fields, dict) and (code := fields.get("deployedBytecode", "").removeprefix("0x")):
            source = project.name_of(fields.get("inputSourceName") or fields["sourceName"])
            ending = code.rpartition("_")[2][-_TELLING_DIGITS:]  # after the last library to be linked
            artifacts.append(
                HardhatArtifact(source, fields["contractName"], project.plain.real(file), ending)
            )
    return artifacts


def pins_in(
    project: HardhatProject, artifacts: Collection[HardhatArtifact], mutated: Collection[str]
) -> list[Pin]:
    contracts = [BuiltContract(a.name, a.file, imported_by(project.imports, [a.source])) for a in artifacts]
    files = (project.plain.real(project.plain.at(project.root / name)) for name in project.contents.files)
    return find_pins(project.plain, project.root, contracts, mutated, files)
