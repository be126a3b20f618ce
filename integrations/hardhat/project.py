"""A Hardhat project, frozen in a snapshot and built once as it is."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.campaign.sandbox.sandbox import Sandbox, Treatment
from core.campaign.storage import outdir
from core.campaign.storage.contents import Contents
from core.mutation.generation import Target
from core.mutation.schemata import switch
from core.solidity import install
from core.solidity.call_graph import CallGraph, read_call_graph
from core.solidity.solc import Compilation, Solc, parse_version, version_name
from core.solidity.source import Source
from core.support.errors import BaselineError, UnderstudyError
from core.support.redaction import Redactor
from integrations.campaign.sources import choose_sources, is_test_path
from integrations.hardhat.driver import Driver, DriverError
from integrations.hardhat.secrets import secrets_among
from integrations.hardhat.usage import Usage

_BUILD_OUTPUT = ("artifacts", "cache", "cache_hardhat")
_CODE_SIZE_LIMIT = 24_576


class HardhatProject:
    def __init__(self, root: Path, options: Mapping[str, Any], scratch: Path, redact: Redactor) -> None:
        self._redact = redact
        self.root = root
        self.scratch = scratch
        self._options = dict(options)
        self._prefix = "project/" if options["major"] >= 3 else ""
        self.plain = Sandbox(scratch / "plain")
        above = [folder / name for folder in root.parents for name in ("node_modules", "package.json")]
        self.plain.take([_workspace(root), *above], self._treatment)
        self.contents = Contents(self.plain, root)
        with closing(self.start(self.plain)) as driver:
            try:
                described = driver.ask("describe")
            except DriverError as error:
                # It may quote the config, whose secrets are not known yet.
                raise UnderstudyError(
                    f"Hardhat cannot load its config:\n{redact.config(str(error))}",
                    "Run `npx hardhat` to check.",
                ) from None
        self.sources = [self._real(folder) for folder in described["sources"]]
        self.artifacts, self.cache = self._real(described["artifacts"]), self._real(described["cache"])
        self.test_files: dict[str, list[str]] = {
            kind: [os.path.relpath(self._real(file), root) for file in files]
            for kind, files in described["tests"].items()
        }
        self._require_tests(options["files"])
        self.suite_files = self.test_files.pop("solidity", [])
        self.forks: bool = described["forks"]
        self.solidity_forks: bool = described["solidityForks"]
        self.uses_external_node: bool = described["isExternal"]
        self.lets_read_outside = any(
            "fsPermissions" in keys
            and not (self.plain.at(root) / path).resolve().is_relative_to(self.plain.top)
            for keys, path in described["strings"]
        )
        self.secrets = secrets_among(described["strings"])
        redact.add(self.secrets)
        self.config_answers: str = described["configAnswers"]  # a hash of what programs told the config
        self.usage = Usage()  # of the config and the build
        versions = sorted(filter(None, map(parse_version, set(described["versions"]))))
        self.compilers = [install.obtain(version) for version in versions]
        self._options["compilers"] = {version_name(solc.version): _paths_to(solc) for solc in self.compilers}
        self._compilations: dict[str, Compilation] = {}
        self._builds: list[tuple[Compilation, list[str]]] = []
        self.imports: dict[str, list[str]] = {}
        self.build_seconds = 0.0
        self._limits_size: bool = described["limitsSize"]

    def start(self, sandbox: Sandbox, *, switched: bool = False, observes: bool = False) -> Driver:
        """A driver that `observes` reports what the config and the tests use."""
        options = self._options | {"switched": switched, "observes": observes}
        return Driver(sandbox, self.root, options, self._redact)

    def name_of(self, unit: str) -> str:
        """A file's name, from solc's name for it."""
        return unit.removeprefix(self._prefix)

    def clone(self, origin: Sandbox, top: Path) -> Sandbox:
        sandbox = origin.clone(top, [Path("/")])
        self.relocate(sandbox, origin)
        return sandbox

    def relocate(self, sandbox: Sandbox, origin: Sandbox) -> None:
        """Hardhat's cache names files by absolute path."""
        for file in sandbox.at(self.cache).glob("*.json"):
            file.write_bytes(file.read_bytes().replace(bytes(origin.top), bytes(sandbox.top)))

    def read(self, name: str) -> Source:
        compilation = self._compilations[name]
        exported = compilation.folder / (compilation.prefix + name)
        return Source.read(exported if exported.is_file() else compilation.folder / name, name)

    def read_call_graph(self) -> CallGraph:
        return read_call_graph(self._builds, lambda unit: self.read(self.name_of(unit)))

    def target(self, name: str) -> Target:
        return Target(self.read(name), self._compilations[name])

    def build_and_find(self, paths: Sequence[Path]) -> list[Target]:
        """The files to mutate. Only a build tells which compiler and settings each has."""
        self._build()

        def is_own(name: str) -> bool:
            return not is_test_path(name) and "node_modules" not in Path(name).parts

        names = choose_sources(
            self.root, paths or [folder for folder in self.sources if folder.exists()], is_own
        )
        return [self.target(name) for name in names if name in self._compilations]

    def _build(self) -> None:
        started = time.monotonic()
        with closing(self.start(self.plain, observes=True)) as driver:
            try:
                answer = driver.ask("build", exportTo=str(self.scratch / "inputs"))
            except DriverError as error:
                raise BaselineError(
                    f"the unmutated project does not build:\n{error}",
                    "Run `npx hardhat compile` to check.",
                ) from None
        built, used = answer["compilations"], Usage.observed({**answer, "root": self.plain.at(self.root)})
        # A build also fetches and starts compilers, and reads every source. No test depends on that.
        self.usage = replace(used, files=frozenset(), runs_programs=False, uses_network=False)
        self.build_seconds = time.monotonic() - started
        by_version = {solc.version: solc for solc in self.compilers}
        # The oldest compiler last, so that it wins for a file that several compile.
        for entry in sorted(built, key=lambda entry: parse_version(entry["version"]) or (), reverse=True):
            solc, folder = by_version[parse_version(entry["version"]) or ()], Path(entry["folder"])
            compilation = Compilation(
                solc, folder, entry["settings"], ("--allow-paths", str(folder)), self._prefix
            )
            self._builds.append((compilation, list(entry["imports"])))
            for unit, imported in entry["imports"].items():
                name = self.name_of(unit)
                self._compilations[name] = compilation
                self.imports[name] = list(map(self.name_of, imported))
        sizes = (size for entry in built for size in entry["sizes"])
        is_near_limit = switch.is_near_size_limit(sizes, _CODE_SIZE_LIMIT)
        self._options["keepSizeLimit"] = self._limits_size and is_near_limit

    def _require_tests(self, named: Sequence[str]) -> None:
        known = {file for files in self.test_files.values() for file in files}
        if unknown := [name for name in named if name not in known]:
            raise UnderstudyError(
                f"{unknown[0]} is not a test file of any of Hardhat's runners",
                "Name a file under `paths.tests`, and leave out a runner's name that does not fit it.",
            )

    def _real(self, copy: str) -> Path:
        if not Path(copy).is_relative_to(self.plain.top):
            raise UnderstudyError(
                f"Hardhat's config has the absolute path {copy}, which a copy of the project cannot follow",
                "Make it relative to the config file.",
            )
        return "/" / Path(copy).relative_to(self.plain.top)

    def _treatment(self, path: Path) -> Treatment:
        if (
            path.name == ".git"
            or (path.parent == self.root and path.name in _BUILD_OUTPUT)
            or outdir.is_ours(path)
        ):
            return Treatment.SKIP
        holder = path.parent.parent if path.parent.name.startswith("@") else path.parent
        if holder.name != "node_modules" or path.name.startswith("@"):
            return Treatment.COPY
        if path.name == ".cache":
            return Treatment.SKIP
        # Installed packages are far too large to copy. A workspace's own packages are links out of there.
        return Treatment.LINK if "node_modules" in path.resolve().parts else Treatment.COPY


def _workspace(root: Path) -> Path:
    """The top of the monorepo that holds the project, or else the project."""
    for folder in root.parents:
        manifest = folder / "package.json"
        if (folder / "pnpm-workspace.yaml").is_file() or (
            manifest.is_file() and b'"workspaces"' in manifest.read_bytes()
        ):
            return folder
    return root


def _paths_to(solc: Solc) -> dict[str, str]:
    """Hardhat 3 takes any compiler that is not a binary for soljson.js."""
    soljson = solc.path.parent / "node_modules/solc/soljson.js"
    return {"native": str(solc.path), "loadable": str(soljson if solc.is_javascript else solc.path)}
