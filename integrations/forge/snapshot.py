"""Where a Foundry project keeps things, and which of them go into its snapshot."""

import os
from functools import cached_property
from pathlib import Path

from core.campaign.sandbox.sandbox import Sandbox, Treatment
from core.campaign.storage import outdir
from core.support.redaction import dotenv
from integrations.campaign import git
from integrations.campaign.settings import read_toml
from integrations.forge import permissions
from integrations.forge.arguments import ForgeArguments
from integrations.forge.config import ForgeConfig, extended_files

_BUILD_INPUTS = (".sol", ".yul", ".vy", ".vyi", ".toml", "remappings.txt", "package.json", ".env")
_DEFAULT_SEED = 0x756E6465727374756479


class ForgeLayout:
    """All paths here are the user's real ones; a Sandbox turns them into a copy's."""

    def __init__(self, root: Path, config: ForgeConfig, arguments: ForgeArguments) -> None:
        self.root = root
        self.config = config
        self.out = self.root / "out" if root.is_relative_to(self.path(config.out)) else self.path(config.out)
        self.cache = self._inside(config.cache_path, "cache")
        self.snapshots = self.path(config.snapshots)
        self.failures = self.cache / "understudy-failures"
        self.seed = int(config.fuzz.seed, 0) if config.fuzz.seed else _DEFAULT_SEED
        self.corpora = {
            kind: self._inside(settings.corpus_dir, f"corpus-{kind}")
            for kind, settings in (("FUZZ", config.fuzz), ("INVARIANT", config.invariant))
            if settings.corpus_dir
        }
        main = os.environ.get("FOUNDRY_CONFIG", "foundry.toml")
        self.config_files = [self.path(name) for name in (main, *extended_files(read_toml(self.path(main))))]
        # forge reads these two from the command line and the environment, not from its settings.
        variables = dotenv(root / ".env") | os.environ
        check = arguments.gas_snapshot_check or variables.get("FORGE_SNAPSHOT_CHECK")
        self.checks_gas_snapshots = check.lower() == "true" if check else config.gas_snapshot_check
        self.reports_gas = arguments.gas_report or variables.get("FORGE_GAS_REPORT") == "true"
        self._permitted = permissions.in_the_copy(root, config.fs_permissions)
        outside = permissions.outside_the_copy(root, config.fs_permissions)
        self.reads_outside = bool(outside)
        self.permitted_above = min((path for path in outside if root.is_relative_to(path)), default=None)

    def path(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / name))

    def can_read(self, folder: Path) -> bool:
        """Whether a test can read any of it."""
        return self.config.ffi or any(
            folder.is_relative_to(p) or p.is_relative_to(folder) for p in self._permitted
        )

    def is_read_by_forge(self, name: str) -> bool:
        """Whether a file can change the outcome of a test that reads none."""
        return name.endswith(_BUILD_INPUTS) or f"{name}/".startswith(self._folders_read_by_forge)

    @cached_property
    def _folders_read_by_forge(self) -> tuple[str, ...]:
        folders = [*self.corpora.values(), *self.saved_failures().values()]
        if self.checks_gas_snapshots:
            folders.append(self.snapshots)
        return tuple("" if path == self.root else f"{os.path.relpath(path, self.root)}/" for path in folders)

    def writable(self, sandbox: Sandbox) -> list[Path]:
        """What a test can change."""
        if self.config.ffi:
            return [Path("/")]
        permitted = [path for path, can_write in self._permitted.items() if can_write]
        copies = (copy for path in map(sandbox.at, permitted) for copy in (path, *path.rglob("*")))
        targets = (copy.resolve() for copy in copies if copy.is_symlink())
        linked = (sandbox.real(target) for target in targets if target.is_relative_to(sandbox.top))
        return [*permitted, *linked, *self.corpora.values()]

    def take_snapshot(self, sandbox: Sandbox) -> None:
        config = self.config
        named = [config.src, config.test, *config.libs, *config.allow_paths, *config.include_paths]
        named += (remapping.partition("=")[2] for remapping in config.remappings)
        # `getDeployment` reads the first of these with no permission.
        data = [self.path(config.broadcast), self.snapshots, *self._permitted, *self.corpora.values()]
        paths = [self.root, *self.config_files, *data, *(p for p in map(self.path, named) if p != Path("/"))]
        if config.ffi:
            paths += (folder / "node_modules" for folder in self.root.parents)
            paths += git.tracked_beside(self.root)
        prefixes = tuple(f"{path}/" for path in (*data, *self.saved_failures().values()))
        unread = [self.cache]
        if not config.ffi:
            unread.append(self.out / "build-info" if self.can_read(self.out) else self.out)

        def treatment(path: Path) -> Treatment:
            if path.name == ".git" or path in unread or outdir.is_ours(path):
                return Treatment.SKIP
            is_read = config.ffi or path.name.endswith(_BUILD_INPUTS) or f"{path}/".startswith(prefixes)
            return Treatment.COPY if is_read else Treatment.LOOK_INSIDE

        sandbox.take(paths, treatment)
        permissions.make_relative(sandbox, self.root, self.config_files)

    def allow_writing(self, sandbox: Sandbox, folder: str) -> None:
        permissions.allow_writing(sandbox, self.config_files, self.config.fs_permissions, folder)

    def saved_failures(self) -> dict[str, Path]:
        """Folders of failing inputs that the project keeps, for forge to try first."""
        kinds = {"fuzz": self.config.fuzz, "invariant": self.config.invariant}
        return {kind: self.path(s.failure_persist_dir) for kind, s in kinds.items() if s.failure_persist_dir}

    def _inside(self, name: str, otherwise: str) -> Path:
        path = self.path(name)
        return path if path.is_relative_to(self.root) and path != self.root else self.root / otherwise
