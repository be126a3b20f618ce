"""A Foundry project, frozen in a snapshot, and the way to run forge on a copy of it."""

import os
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO

from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.storage.contents import Contents
from core.mutation.generation import Target
from core.solidity.call_graph import CallGraph, read_call_graph
from core.solidity.solc import Compilation
from core.solidity.source import Source
from core.support import process
from core.support.errors import BaselineError
from integrations.campaign import git
from integrations.campaign.sources import choose_sources, is_test_path, solidity_files
from integrations.forge.arguments import ForgeArguments, quoted
from integrations.forge.compilers import Compilers
from integrations.forge.overrides import overrides
from integrations.forge.snapshot import ForgeLayout
from integrations.forge.solc_requests import SolcRequest, recorded_requests, recording_code


class ForgeProject:
    def __init__(
        self,
        forge: Path,
        layout: ForgeLayout,
        arguments: ForgeArguments,
        scratch: Path,
        paths: Sequence[Path],
    ) -> None:
        """With no `paths`, the targets are the project's own sources."""
        self.layout = layout
        self.arguments = arguments
        self.scratch = scratch
        self.snapshot = Sandbox(scratch / "snapshot")
        self.executable = forge
        layout.take_snapshot(self.snapshot)
        self.contents = Contents(self.snapshot, layout.root)
        out = os.path.relpath(layout.out, layout.root)
        self.built_files = frozenset(name for name in self.contents.files if f"{name}/".startswith(f"{out}/"))
        config = layout.config
        self.compilers = Compilers.find(config.solc, layout.root, config.offline, self._resolve_versions)
        self.compiler_variables = self.compilers.variables(scratch / "compilers")
        names = choose_sources(
            layout.root,
            paths or [layout.path(config.src)],
            lambda name: not (self.is_test_code(name) or self.is_dependency(name)),
        )
        self._names = {layout.path(name).resolve(): name for name in names}
        self._requests = self._learn_requests()
        self.compilations: dict[str, Compilation] = {
            self.name_of(unit, self.snapshot): compilation
            for compilation, units in self._requests
            for unit in units
        }
        self.targets = [self.target(name) for name in names if name in self.compilations]
        self.mutated = frozenset(target.source.path for target in self.targets)

    def new_copy(self, name: str) -> Sandbox:
        """A copy to build in: of all its Solidity, it has what plain `forge test` would build."""
        layout = self.layout
        sandbox = self.snapshot.clone(self.scratch / name, ())
        if sandbox.at(layout.out).is_symlink():
            sandbox.at(layout.out).unlink()
        shutil.rmtree(sandbox.at(layout.out), ignore_errors=True)
        for file in list(solidity_files(sandbox.at(layout.path(layout.config.test)))):
            if self.name_of(str(file), sandbox) not in self.compilations:
                file.unlink(missing_ok=True)
        if layout.permitted_above:
            sandbox.link_around(layout.root, layout.permitted_above)
        if layout.config.ffi:
            git.share_history(layout.root, sandbox)
        return sandbox

    def add_leftover_artifacts(self, sandbox: Sandbox) -> list[Path]:
        """Tests can load what the user's `out` has beyond this build, from a script or another profile."""
        files = (file for file in self.snapshot.at(self.layout.out).rglob("*") if not file.is_dir())
        leftovers = [real for real in map(self.snapshot.real, files) if not os.path.lexists(sandbox.at(real))]
        for real in leftovers:
            sandbox.at(real).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.snapshot.at(real), sandbox.at(real), follow_symlinks=False)
        return sorted(leftovers)

    def read_call_graph(self) -> CallGraph:
        return read_call_graph(self._requests, lambda unit: self.read(self.name_of(unit, self.snapshot)))

    def forge(
        self,
        sandbox: Sandbox,
        words: Sequence[str],
        variables: Mapping[str, str] | None = None,
        timeout: float | None = None,
        stdout_to: IO[bytes] | None = None,
    ) -> process.Finished:
        root = sandbox.at(self.layout.root)
        env = (
            os.environ | self.arguments.variables | overrides(self.layout, sandbox) | self.compiler_variables
        )
        command = [str(self.executable), *words[:1], "--root", str(root), *words[1:]]
        return process.run(
            command, cwd=root, env=env | dict(variables or {}), timeout=timeout, stdout_to=stdout_to
        )

    def build(
        self,
        sandbox: Sandbox,
        extra: Sequence[str] = (),
        timeout: float | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> process.Finished:
        return self.forge(sandbox, ["build", *self.arguments.for_build, *extra], variables, timeout)

    @cached_property
    def versions(self) -> dict[str, str]:
        forge = process.run([self.executable, "--version"]).stdout.split("\n")[0].split()[-1]
        return {"forge": forge, "solc": ", ".join(map(str, self.compilers.all))}

    def read(self, name: str) -> Source:
        return Source.read(self.snapshot.at(self.layout.path(name)), name)

    def name_of(self, unit: str, sandbox: Sandbox) -> str:
        """One name for a file, whichever symlink or copy of the project forge reached it through."""
        file = (sandbox.at(self.layout.root) / unit).resolve()
        real = sandbox.real(file) if file.is_relative_to(sandbox.top) else file
        return self._names.get(real) or os.path.relpath(real, self.layout.root)

    def is_test_code(self, name: str) -> bool:
        config, path = self.layout.config, self.layout.path(name)
        folders = (self.layout.path(folder) for folder in (config.test, config.script))
        sources = self.layout.path(config.src)
        return is_test_path(name) or any(
            path.is_relative_to(f) and not sources.is_relative_to(f) for f in folders
        )

    def is_dependency(self, name: str) -> bool:
        libraries = (self.layout.path(lib) for lib in (*self.layout.config.libs, "dependencies"))
        sources = self.layout.path(self.layout.config.src)
        inside = (
            self.layout.path(name).is_relative_to(lib) and not sources.is_relative_to(lib)
            for lib in libraries
        )
        return "node_modules" in Path(name).parts or any(inside)

    def target(self, name: str) -> Target:
        return Target(self.read(name), self.compilations[name])

    def _learn_requests(self) -> list[SolcRequest]:
        """Ask forge what it would compile for these tests, and how. With a filter, that is not every file."""
        notes = self.scratch / "solc-requests"
        variables = self.compilers.stand_ins(notes, lambda solc: recording_code(solc, notes))
        variables |= {f"FOUNDRY_{name}": quoted(str(notes / name)) for name in ("OUT", "CACHE_PATH")}
        answer = self.forge(self.snapshot, ["test", "--json", *self.arguments.for_build], variables)
        requests = recorded_requests(notes, self.compilers.all, self.snapshot, self.layout.root)
        if answer.returncode and not requests:
            raise self.does_not_build(answer, self.snapshot)
        return requests

    def _resolve_versions(self) -> str:
        root = self.snapshot.at(self.layout.root)
        env = os.environ | overrides(self.layout, self.snapshot) | {"FOUNDRY_OFFLINE": "false"}
        answer = process.run(
            [self.executable, "compiler", "resolve", "--json", "--root", root], cwd=root, env=env
        )
        if answer.returncode:
            raise self.does_not_build(answer, self.snapshot)
        return answer.stdout

    @staticmethod
    def does_not_build(answer: process.Finished, sandbox: Sandbox) -> BaselineError:
        details = sandbox.as_real(answer.output)
        return BaselineError(
            f"the unmutated project does not build:\n{details}", "Run `forge test` to check."
        )
