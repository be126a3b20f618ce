"""forge's settings, as `forge config` resolves them. Its answer can hold keys, so it is never kept whole."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from core.support import process
from core.support.errors import UnderstudyError
from core.support.hashing import digest
from integrations.campaign.sources import nearest_root
from integrations.forge.arguments import ForgeArguments, sort_arguments

_SECRET_SETTINGS = (
    "eth_rpc_url",
    "eth_rpc_jwt",
    "eth_rpc_headers",
    "etherscan_api_key",
    "etherscan",
    "rpc_endpoints",
)


class Fuzzing(BaseModel):
    runs: int
    seed: str | None = None
    corpus_dir: str | None = None
    failure_persist_dir: str | None = None


class InvariantFuzzing(Fuzzing):
    depth: int


class Permission(BaseModel):
    access: str | bool
    path: str

    @property
    def can_read(self) -> bool:
        return self.access in (True, "read", "read-write")

    @property
    def can_write(self) -> bool:
        return self.access in (True, "write", "read-write")


class ForgeConfig(BaseModel):
    src: str
    test: str
    script: str
    out: str
    cache_path: str
    libs: list[str]
    remappings: list[str]
    allow_paths: list[str]
    include_paths: list[str]
    solc: str | None
    offline: bool
    ffi: bool
    isolate: bool
    legacy_assertions: bool
    fs_permissions: list[Permission]
    fuzz: Fuzzing
    invariant: InvariantFuzzing
    gas_limit: int
    block_gas_limit: int | None
    code_size_limit: int | None
    broadcast: str
    snapshots: str
    gas_snapshot_check: bool
    eth_rpc_url: str | None = Field(None, repr=False)
    digest: str = ""  # of all the settings
    secrets: list[str] = Field([], repr=False)

    @property
    def test_gas_limit(self) -> int:
        return self.block_gas_limit or self.gas_limit


def find_forge() -> Path:
    found = shutil.which("forge")
    if not found:
        raise UnderstudyError("forge is not on PATH", "Install Foundry: see https://getfoundry.sh")
    # npm's launcher starts Node on every call; the binary that it would start lies beside it.
    launcher = Path(found).resolve()
    natives = launcher.parent.parent.glob("forge-*/bin/forge") if launcher.suffix == ".mjs" else ()
    return next(iter(natives), Path(found).absolute())


def find_root(given: Path | None, test_arguments: Sequence[str]) -> Path:
    named = given or sort_arguments(find_forge(), tuple(test_arguments)).root
    return nearest_root(named, "foundry.toml", "Foundry")


def read_config(forge: Path, root: Path, arguments: ForgeArguments) -> ForgeConfig:
    command = [str(forge), "config", "--json", "--root", str(root), *arguments.for_config]
    answer = process.run(command, cwd=root, env=os.environ | arguments.variables)
    hint = "Run `forge config` there to see the same error."
    if answer.returncode:
        raise UnderstudyError(f"forge cannot read the settings in {root}:\n{answer.stderr.strip()}", hint)
    try:
        config = ForgeConfig.model_validate_json(answer.stdout)
    except ValidationError as error:
        fields = ", ".join(".".join(map(str, problem["loc"])) for problem in error.errors())
        raise UnderstudyError(
            f"unexpected answer from `forge config`: {fields}", "Use a forge from 1.3 to 1.8."
        ) from None
    settings = json.loads(answer.stdout)
    secrets = [text for name in _SECRET_SETTINGS for text in _strings_in(settings.get(name))]
    return config.model_copy(update={"digest": digest(answer.stdout), "secrets": secrets})


def _strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from re.split(r"\$\{\w*\}", value)  # a variable's name is no secret
    elif isinstance(value, dict | list):
        # Nor is a chain's.
        parts = [part for key, part in value.items() if key != "chain"] if isinstance(value, dict) else value
        yield from (text for part in parts for text in _strings_in(part))


def extended_files(document: dict[str, Any]) -> list[str]:
    """The other TOML files that a foundry.toml builds on."""
    bases = (profile.get("extends") for profile in document.get("profile", {}).values())
    return [base if isinstance(base, str) else base["path"] for base in bases if base]
