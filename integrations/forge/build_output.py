"""What forge leaves after a build: its cache file, and the artifacts that the cache lists."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.trial import TestId
from core.solidity.keccak import keccak256
from integrations.forge.project import ForgeProject

CACHE_FILE = "solidity-files-cache.json"


class Artifact(NamedTuple):
    unit: str  # forge's name for the source file
    contract: str
    version: str
    profile: str
    entry: dict[str, str]
    file: Path

    @property
    def placeholder(self) -> str:
        """What stands for a library's address in code that is not linked yet."""
        return f"__${keccak256(f'{self.unit}:{self.contract}'.encode())[:34]}$__"


class BuildOutput:
    def __init__(self, project: ForgeProject, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.out = sandbox.at(project.layout.out)
        self.cache_file = sandbox.at(project.layout.cache) / CACHE_FILE
        self.cache: dict[str, Any] = json.loads(self.cache_file.read_bytes())
        self._name_of = partial(project.name_of, sandbox=sandbox)
        self.names = {unit: self._name_of(unit) for unit in self.cache["files"]}
        layout = project.layout
        sources = layout.path(layout.config.src)
        self.in_src = [name for name in self.names.values() if layout.path(name).is_relative_to(sources)]

    def artifacts(self) -> Iterator[Artifact]:
        for unit, file in self.cache["files"].items():
            for contract, versions in file["artifacts"].items():
                for version, profiles in versions.items():
                    for profile, entry in profiles.items():
                        yield Artifact(unit, contract, version, profile, entry, self.out / entry["path"])

    @cached_property
    def suites(self) -> dict[TestId, Artifact]:
        """Every contract, under the name that it would have as a suite: forge takes that from the file."""
        return {TestId(self.names[a.unit], a.file.stem): a for a in self.artifacts()}

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        files = self.cache["files"]
        return {
            self.names[unit]: [self.names[i] for i in files[unit]["imports"] if i in files] for unit in files
        }

    def libraries_of(self, artifact: Artifact) -> Iterator[Artifact]:
        """Those that forge deploys and links for it, directly or not."""
        pending, seen = [artifact], set[tuple[str, str]]()
        while pending:
            links = json.loads(pending.pop().file.read_bytes())["bytecode"].get("linkReferences", {})
            if fresh := {(self._name_of(unit), name) for unit in links for name in links[unit]} - seen:
                seen |= fresh
                libraries = [a for a in self.artifacts() if (self.names[a.unit], a.contract) in fresh]
                pending += libraries
                yield from libraries

    def write_cache(self, files: Mapping[str, Any]) -> None:
        self.cache_file.write_text(json.dumps(self.cache | {"files": files}))

    def relocate(self, clone: Sandbox) -> None:
        """Make the cache valid in a clone: forge names some files outside the root by absolute path."""
        text = json.dumps(self.cache, ensure_ascii=False).replace(str(self.sandbox.top), str(clone.top))
        (clone.top / self.cache_file.relative_to(self.sandbox.top)).write_text(text, encoding="utf-8")


def with_artifact(file: Mapping[str, Any], like: Artifact, name: str, path: str) -> dict[str, Any]:
    """A file's entry in the cache, with an artifact added or replaced."""
    versions = file["artifacts"].get(name, {})
    profiles = versions.get(like.version, {}) | {like.profile: like.entry | {"path": path}}
    listing = versions | {like.version: profiles}
    return {**file, "artifacts": file["artifacts"] | {name: listing}}


def signatures(artifact: Path) -> list[str]:
    return [
        signature(item) for item in json.loads(artifact.read_bytes())["abi"] if item["type"] == "function"
    ]


def signature(function: Mapping[str, Any]) -> str:
    return f"{function['name']}{_tuple(function['inputs'])}"


def _tuple(parameters: Sequence[Mapping[str, Any]]) -> str:
    types = (
        _tuple(p["components"]) + p["type"].removeprefix("tuple") if "components" in p else p["type"]
        for p in parameters
    )
    return f"({','.join(types)})"
