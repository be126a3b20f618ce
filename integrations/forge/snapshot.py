"""What of a Foundry project goes into its snapshot, and the settings that keep forge inside a copy."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from core import outdir
from core.campaign.workspace import Mirror, Treatment
from integrations.forge.arguments import quoted
from integrations.forge.config import ForgeConfig

_BUILD_INPUTS = (".sol", ".yul", ".vy", ".vyi", ".toml", "remappings.txt", "package.json", ".env")
_DEFAULT_SEED = 0x756E6465727374756479


class Layout:
    """All paths here are the user's real ones; a Mirror turns them into a copy's."""

    def __init__(self, root: Path, config: ForgeConfig) -> None:
        self.root = root
        self.config = config
        self.out = self._inside(config.out, "out")
        self.cache = self._inside(config.cache_path, "cache")
        self.failures = self.cache / "understudy-failures"
        self.seed = int(config.fuzz.seed, 0) if config.fuzz.seed else _DEFAULT_SEED
        self._corpora = {
            kind: self._inside(settings.corpus_dir, f"corpus-{kind}")
            for kind, settings in (("FUZZ", config.fuzz), ("INVARIANT", config.invariant))
            if settings.corpus_dir
        }
        # A permission for an absolute path elsewhere is the user's own choice, and stays as it is.
        self._absolute_permissions = {
            p.path: real
            for p in config.fs_permissions
            if Path(p.path).is_absolute() and (real := Path(p.path).resolve()).is_relative_to(root)
        }
        self._permitted = {
            self._absolute_permissions.get(p.path) or self.path(p.path): p.can_write
            for p in sorted(config.fs_permissions, key=lambda p: p.can_write)
            if not Path(p.path).is_absolute() or p.path in self._absolute_permissions
        }

    def path(self, name: str) -> Path:
        return Path(os.path.normpath(self.root / name))

    @property
    def writable(self) -> list[Path]:
        """What a test can change."""
        if self.config.ffi:
            return [Path("/")]
        permitted = [path for path, can_write in self._permitted.items() if can_write]
        links = (link for path in permitted for link in (path, *path.rglob("*")) if link.is_symlink())
        return [*permitted, *(link.resolve() for link in links), *self._corpora.values()]

    def take_snapshot(self, mirror: Mirror, extra_files: Sequence[str]) -> None:
        config = self.config
        named = [
            config.src,
            config.test,
            *config.libs,
            *config.allow_paths,
            *config.include_paths,
            *extra_files,
        ]
        named += (remapping.partition("=")[2] for remapping in config.remappings)
        paths = [
            self.root,
            *self._permitted,
            *(path for name in named if (path := self.path(name)) != Path("/")),
        ]
        if config.ffi:
            paths += (folder / "node_modules" for folder in self.root.parents)
        everything_under = (*self._permitted, *self._corpora.values(), *self.saved_failures().values())
        prefixes = tuple(f"{path}/" for path in everything_under)

        def treatment(path: Path) -> Treatment:
            if path.name == ".git" or path in (self.out, self.cache) or outdir.is_ours(path):
                return Treatment.SKIP
            is_read = config.ffi or path.name.endswith(_BUILD_INPUTS) or f"{path}/".startswith(prefixes)
            return Treatment.COPY if is_read else Treatment.LOOK_INSIDE

        mirror.take(paths, treatment)
        self._make_permissions_relative(mirror, ["foundry.toml", *extra_files])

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
            "BUILD_INFO": "false",
            "SIZES": "false",
            "NAMES": "false",
            "DENY": "never",  # a mutant may leave a variable unused
            "DENY_WARNINGS": "false",
            "LINT_LINT_ON_BUILD": "false",
            "DYNAMIC_TEST_LINKING": "false",  # it has run stale bytecode after an edit
            "SHOW_PROGRESS": "false",
            "LIVE_LOGS": "false",
            "VERBOSITY": "0",
            "GAS_LIMIT": quoted(str(config.gas_limit)),
            "FUZZ_SEED": quoted(hex(self.seed)),
            "FUZZ_SHOW_LOGS": "false",
            "FUZZ_FAILURE_PERSIST_DIR": quoted(self._relative(self.failures / "fuzz")),
            "INVARIANT_FAILURE_PERSIST_DIR": quoted(self._relative(self.failures / "invariant")),
            "INVARIANT_SHRINK_RUN_LIMIT": "0",
            "INVARIANT_SHOW_METRICS": "true",
            **{f"{kind}_CORPUS_DIR": quoted(self._relative(path)) for kind, path in self._corpora.items()},
            **({"CODE_SIZE_LIMIT": str(config.code_size_limit)} if config.code_size_limit else {}),
            **(
                {"CONFIG": str(mirror.at(self.path(file)))}
                if (file := os.environ.get("FOUNDRY_CONFIG"))
                else {}
            ),
        }
        return {f"FOUNDRY_{name}": value for name, value in settings.items()} | {
            "FORGE_GAS_REPORT": "false",
            "NO_COLOR": "1",
            "PWD": str(mirror.at(self.root)),
            "GIT_CEILING_DIRECTORIES": str(
                mirror.top
            ),  # or forge would install some other repository's submodules
        }

    def _inside(self, name: str, otherwise: str) -> Path:
        path = self.path(name)
        return path if path.is_relative_to(self.root) and path != self.root else self.root / otherwise

    def _relative(self, path: str | Path) -> str:
        return os.path.relpath(self.root / path, self.root)

    def _make_permissions_relative(self, mirror: Mirror, files: Sequence[str]) -> None:
        """forge takes these from files only, and an absolute one would open the user's tree to a mutant."""
        for file in files:
            text = mirror.at(self.path(file)).read_text(encoding="utf-8-sig")
            for name, path in self._absolute_permissions.items():
                text = re.sub(
                    f"([\"']){re.escape(name)}\\1", quoted(self._relative(path)).replace("\\", r"\\"), text
                )
            mirror.write(self.path(file), text)
