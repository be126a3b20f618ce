"""Our own settings: flags, over `[external.understudy]` in foundry.toml, over understudy.toml."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import tomli
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveFloat, PositiveInt

from core.campaign.options import Strategy
from core.support.errors import UnderstudyError
from core.support.workers import usable_cores
from integrations.cli.validation import validated


def _shard(text: object) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", str(text))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise ValueError("write K/N, with K from 1 to N")
    return int(found[1]), int(found[2])


def _seconds(text: object) -> float:
    if not re.fullmatch(r"(?:[\d.]+[hms]?)+", str(text)):
        raise ValueError("write a time such as 90s, 10m or 1h30m")
    parts = re.findall(r"([\d.]+)([hms]?)", str(text))
    return sum(float(number) * {"h": 3600, "m": 60}.get(unit, 1) for number, unit in parts)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    paths: list[Path] = []
    contracts: list[str] = []
    functions: list[str] = []
    mutations: list[str] = []
    num_mutants: PositiveInt | None = None
    seed: int = 0
    jobs: int = Field(default_factory=usable_cores, gt=0, le=1024)
    timeout: PositiveFloat | None = Field(None, allow_inf_nan=False)
    strategy: Strategy = Strategy.SWITCH
    equivalents: bool = False
    verify: int = Field(0, ge=0)
    outdir: Path = Path("understudy-out")
    test_args: list[str] = []
    ignore: list[str] = []
    since: str | None = None
    only: list[str] = []
    shard: Annotated[tuple[int, int], BeforeValidator(_shard)] | None = None
    time_budget: Annotated[PositiveFloat, BeforeValidator(_seconds)] | None = None
    fail_under: float | None = Field(None, ge=0, le=100)
    fail_on_new: Path | None = None
    patches: Path | None = None
    fresh: bool = False
    matrix: bool = False
    scheduler: str | None = None
    verbose: bool = False


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomli.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
    except (tomli.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UnderstudyError(f"{file}: {error}", "Correct the file; it must be TOML, in UTF-8.") from error


def load_settings(root: Path, flags: Mapping[str, Any]) -> Settings:
    """Paths in a file count from the root. Those in `flags` must be absolute already."""
    layers = {
        "understudy.toml": read_toml(root / "understudy.toml"),
        "[external.understudy] in foundry.toml": read_toml(root / "foundry.toml")
        .get("external", {})
        .get("understudy", {}),
        "the command line": {
            name: value for name, value in flags.items() if value is not None and value != []
        },
    }
    merged: dict[str, Any] = {}
    for where, layer in layers.items():
        if not isinstance(layer, dict):
            raise UnderstudyError(f"{where} is not a table", "Write the settings under that heading.")
        fields = {key.replace("-", "_"): value for key, value in layer.items()}
        validated(Settings, fields, "setting", where)
        merged |= fields
    settings = Settings(**merged)
    places = {name: root / path for name, path in settings if isinstance(path, Path)}
    return settings.model_copy(update={"paths": [root / path for path in settings.paths], **places})
