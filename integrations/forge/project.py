"""A Foundry project, frozen in a snapshot, and the way to run forge on a copy of it."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from core import process
from core.campaign.contents import Contents
from core.campaign.workspace import Mirror
from core.errors import BaselineError
from core.mutation.generation import Target
from core.solidity.solc import Compilation, Solc, version_name
from core.solidity.source import Source
from integrations.campaign.sources import choose_sources, is_test_path
from integrations.forge.arguments import ForgeArguments, quoted
from integrations.forge.compilers import Compilers
from integrations.forge.snapshot import Layout


class ForgeProject:
    def __init__(
        self,
        forge: Path,
        layout: Layout,
        arguments: ForgeArguments,
        scratch: Path,
        extra_files: Sequence[str],
    ) -> None:
        self.layout = layout
        self.arguments = arguments
        self.scratch = scratch
        self.snapshot = Mirror(scratch / "snapshot")
        self._forge = forge
        self._compiler_variables: dict[str, str] = {}
        layout.take_snapshot(self.snapshot, extra_files)
        self.contents = Contents(self.snapshot, layout.root)
        config = layout.config
        self.compilers = Compilers.find(config.solc, layout.root, config.offline, self._resolve_versions)
        self._compiler_variables = self.compilers.variables(scratch / "compilers")
        self._names: dict[Path, str] = {}
        self.compilations: dict[str, Compilation] = {}

    def forge(
        self,
        mirror: Mirror,
        words: Sequence[str],
        variables: Mapping[str, str] | None = None,
        timeout: float | None = None,
        max_stdout: int | None = None,
    ) -> process.Finished:
        root = mirror.at(self.layout.root)
        env = os.environ | self.arguments.variables | self.layout.variables(mirror) | self._compiler_variables
        command = [str(self._forge), *words[:1], "--root", str(root), *words[1:]]
        return process.run(
            command, cwd=root, env=env | dict(variables or {}), timeout=timeout, max_stdout=max_stdout
        )

    def build(
        self, mirror: Mirror, extra: Sequence[str] = (), timeout: float | None = None
    ) -> process.Finished:
        return self.forge(mirror, ["build", *self.arguments.for_build, *extra], timeout=timeout)

    def versions(self) -> dict[str, str]:
        forge = process.run([self._forge, "--version"]).stdout.split("\n")[0].split()[-1]
        return {"forge": forge, "solc": ", ".join(map(str, self.compilers.all))}

    def read(self, name: str) -> Source:
        return Source.read(self.snapshot.at(self.layout.path(name)), name)

    def name_of(self, unit: str, mirror: Mirror) -> str:
        """One name for a file, whichever symlink or copy of the project forge reached it through."""
        file = (mirror.at(self.layout.root) / unit).resolve()
        real = "/" / file.relative_to(mirror.top) if file.is_relative_to(mirror.top) else file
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

    def targets(self, paths: Sequence[Path]) -> list[Target]:
        names = choose_sources(
            self.layout.root,
            paths or [self.layout.path(self.layout.config.src)],
            lambda name: not (self.is_test_code(name) or self.is_dependency(name)),
        )
        self._names = {self.layout.path(name).resolve(): name for name in names}
        self.compilations = self._learn_compilations()
        return [self.target(name) for name in names if name in self.compilations]

    def target(self, name: str) -> Target:
        return Target(self.read(name), self.compilations[name])

    def _learn_compilations(self) -> dict[str, Compilation]:
        """Ask forge how it would compile each file, by letting it talk to compilers that only listen."""
        notes = self.scratch / "listening"

        def listening(solc: Solc) -> str:
            stem = shlex.quote(f"{notes}/{version_name(solc.version)}-") + "$$"
            return f"""cat >{stem}.json; printf '%s\\0' "$@" >{stem}.args; echo '{{}}'"""

        variables = self.compilers.stand_ins(notes, listening)
        variables |= {f"FOUNDRY_{name}": quoted(str(notes / name)) for name in ("OUT", "CACHE_PATH")}
        answer = self.forge(self.snapshot, ["build", *self.arguments.for_build], variables)
        if answer.returncode:
            raise self.does_not_build(answer, self.snapshot)
        root = self.snapshot.at(self.layout.root)
        found: dict[str, Compilation] = {}
        # The oldest compiler last, so that it wins: what it accepts, the newer ones mostly do.
        for solc in sorted(self.compilers.all, key=lambda solc: solc.version, reverse=True):
            for note in notes.glob(f"{version_name(solc.version)}-*.json"):
                request = json.loads(note.read_bytes())
                if request["language"] == "Solidity":
                    arguments = _reading_anywhere(
                        note.with_suffix(".args").read_text().split("\0")[:-1], self.snapshot
                    )
                    compilation = Compilation(solc, root, request["settings"], arguments)
                    found |= {self.name_of(unit, self.snapshot): compilation for unit in request["sources"]}
        return found

    def _resolve_versions(self) -> str:
        root = self.snapshot.at(self.layout.root)
        env = os.environ | self.layout.variables(self.snapshot) | {"FOUNDRY_OFFLINE": "false"}
        answer = process.run(
            [self._forge, "compiler", "resolve", "--json", "--root", root], cwd=root, env=env
        )
        if answer.returncode:
            raise self.does_not_build(answer, self.snapshot)
        return answer.stdout

    @staticmethod
    def does_not_build(answer: process.Finished, mirror: Mirror) -> BaselineError:
        details = mirror.as_real(answer.output)
        return BaselineError(
            f"the unmutated project does not build:\n{details}", "Run `forge build` to check."
        )


def _reading_anywhere(words: list[str], mirror: Mirror) -> tuple[str, ...]:
    """forge hands solc every import; we let solc read them, so it must be allowed to."""
    kept = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if "--allow-paths" not in (before, word)
    ]
    return (*(word for word in kept if word != "--standard-json"), "--allow-paths", str(mirror.top))
