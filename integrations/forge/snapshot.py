"""What of a Foundry project goes into its snapshot, and the settings that keep forge inside a copy."""

import os
from pathlib import Path

from core import outdir
from core.campaign.workspace import Mirror, Treatment
from core.report.redaction import dotenv
from integrations.campaign import git
from integrations.campaign.settings import read_toml
from integrations.forge import permissions
from integrations.forge.arguments import ForgeArguments, quoted
from integrations.forge.config import ForgeConfig, extended_files

_BUILD_INPUTS = (".sol", ".yul", ".vy", ".vyi", ".toml", "remappings.txt", "package.json", ".env")
_DEFAULT_SEED = 0x756E6465727374756479


class Layout:
    """All paths here are the user's real ones; a Mirror turns them into a copy's."""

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
        self._config_files = [self.path(name) for name in (main, *extended_files(read_toml(self.path(main))))]
        # forge reads these two from the command line and the environment, not from its settings.
        variables = dotenv(root / ".env") | os.environ
        check = arguments.gas_snapshot_check or variables.get("FORGE_SNAPSHOT_CHECK")
        self.checks_gas_snapshots = check == "true" if check else config.gas_snapshot_check
        self._reports_gas = arguments.gas_report or variables.get("FORGE_GAS_REPORT") == "true"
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
        folders = [*self.corpora.values(), *self.saved_failures().values()]
        folders += [self.snapshots] * self.checks_gas_snapshots
        return name.endswith(_BUILD_INPUTS) or any(map(self.path(name).is_relative_to, folders))

    def writable(self, mirror: Mirror) -> list[Path]:
        """What a test can change."""
        if self.config.ffi:
            return [Path("/")]
        permitted = [path for path, can_write in self._permitted.items() if can_write]
        copies = (copy for path in map(mirror.at, permitted) for copy in (path, *path.rglob("*")))
        targets = (copy.resolve() for copy in copies if copy.is_symlink())
        linked = (mirror.real(target) for target in targets if target.is_relative_to(mirror.top))
        return [*permitted, *linked, *self.corpora.values()]

    def take_snapshot(self, mirror: Mirror) -> None:
        config = self.config
        named = [config.src, config.test, *config.libs, *config.allow_paths, *config.include_paths]
        named += (remapping.partition("=")[2] for remapping in config.remappings)
        # `getDeployment` reads the first of these with no permission.
        data = [self.path(config.broadcast), self.snapshots, *self._permitted, *self.corpora.values()]
        paths = [self.root, *self._config_files, *data, *(p for p in map(self.path, named) if p != Path("/"))]
        if config.ffi:
            paths += (folder / "node_modules" for folder in self.root.parents)
            paths += git.tracked_beside(self.root)
        prefixes = tuple(f"{path}/" for path in (*data, *self.saved_failures().values()))
        unread = [
            self.cache,
            *[self.out] * (not self.can_read(self.out)),
            *[self.out / "build-info"] * (not config.ffi),
        ]

        def treatment(path: Path) -> Treatment:
            if path.name == ".git" or path in unread or outdir.is_ours(path):
                return Treatment.SKIP
            is_read = config.ffi or path.name.endswith(_BUILD_INPUTS) or f"{path}/".startswith(prefixes)
            return Treatment.COPY if is_read else Treatment.LOOK_INSIDE

        mirror.take(paths, treatment)
        permissions.make_relative(mirror, self.root, self._config_files)

    def allow_writing(self, mirror: Mirror, folder: str) -> None:
        permissions.allow_writing(mirror, self._config_files, self.config.fs_permissions, folder)

    def saved_failures(self) -> dict[str, Path]:
        """Folders of failing inputs that the project keeps, for forge to try first."""
        kinds = {"fuzz": self.config.fuzz, "invariant": self.config.invariant}
        return {kind: self.path(s.failure_persist_dir) for kind, s in kinds.items() if s.failure_persist_dir}

    def variables(self, mirror: Mirror) -> dict[str, str]:
        config = self.config
        remappings = sorted((r.partition("=") for r in config.remappings), key=lambda r: -len(r[0]))
        settings = {
            "SRC": quoted(self._relative(config.src)),
            "TEST": quoted(self._relative(config.test)),
            # forge test never builds scripts, but with a filter it would analyse them on every run.
            "SCRIPT": "understudy-no-scripts",
            "LIBS": f"[{','.join(quoted(self._relative(lib)) for lib in config.libs)}]",
            "OUT": quoted(self._relative(self.out)),
            "CACHE_PATH": quoted(self._relative(self.cache)),
            "TEST_FAILURES_FILE": quoted(self._relative(self.failures / "last")),
            "REMAPPINGS": "\n".join(
                f"{name}={self._relative(path)}{'/' * path.endswith('/')}" for name, _, path in remappings
            ),
            "AUTO_DETECT_REMAPPINGS": "false",
            "CACHE": "true",
            "FORCE": "false",
            **({} if config.ffi else {"BUILD_INFO": "false"}),  # it is large, and only a program reads it
            "SIZES": "false",
            "NAMES": "false",
            "DENY": "never",  # a mutant may leave a variable unused
            "DENY_WARNINGS": "false",
            "LINT_LINT_ON_BUILD": "false",
            "DYNAMIC_TEST_LINKING": "false",  # it has run stale bytecode after an edit
            "SHOW_PROGRESS": "false",
            "LIVE_LOGS": "false",
            "VERBOSITY": "0",
            "TRACING_TRACE_DEPTH": "1024",
            **({"ISOLATE": "true"} if self._reports_gas else {}),  # as a gas report does
            "FUZZ_SEED": quoted(hex(self.seed)),
            "FUZZ_SHOW_LOGS": "false",
            "FUZZ_FAILURE_PERSIST_DIR": quoted(self._relative(self.failures / "fuzz")),
            "INVARIANT_FAILURE_PERSIST_DIR": quoted(self._relative(self.failures / "invariant")),
            "INVARIANT_SHRINK_RUN_LIMIT": "0",
            "INVARIANT_SHOW_METRICS": "true",
            **{f"{kind}_CORPUS_DIR": quoted(self._relative(path)) for kind, path in self.corpora.items()},
            **({"CODE_SIZE_LIMIT": str(config.code_size_limit)} if config.code_size_limit else {}),
            **({"CONFIG": str(mirror.at(self._config_files[0]))} if "FOUNDRY_CONFIG" in os.environ else {}),
        }
        return {f"FOUNDRY_{name}": value for name, value in settings.items()} | {
            "FORGE_GAS_REPORT": "false",
            "FORGE_ALLOW_FAILURE": "false",
            "RUST_LOG": "error",  # which is how a failing node shows
            "NO_COLOR": "1",
            "PWD": str(mirror.at(self.root)),
            # Or forge would install some other repository's submodules.
            "GIT_CEILING_DIRECTORIES": str(mirror.top),
        }

    def _inside(self, name: str, otherwise: str) -> Path:
        path = self.path(name)
        return path if path.is_relative_to(self.root) and path != self.root else self.root / otherwise

    def _relative(self, path: str | Path) -> str:
        return os.path.relpath(self.root / path, self.root)
