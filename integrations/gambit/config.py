"""Gambit's JSON config, in the spec's spelling, in kebab-case and in today's snake_case."""

import json
import os
import random
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt

from core.mutation import operators
from core.mutation.generation import Selection
from core.mutation.operators.base import Operator
from core.support.errors import UnderstudyError
from integrations.cli.validation import validated

_OLDER_KEYS = {
    "solc_basepath": "solc_base_path",
    "solc_allowpaths": "solc_allow_paths",
    "solc_remapping": "solc_remappings",
    "remappings": "solc_remappings",
}
Words = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class EntryOptions(BaseModel):
    """What to mutate in one file, and how to compile it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    filename: str
    contract: Words = []
    functions: Words = []
    mutations: Words = []
    num_mutants: PositiveInt | Literal["all"] | None = None
    seed: int = 0
    random_seed: bool = False
    outdir: str | None = None
    sourceroot: str | None = None
    no_export: bool = False
    no_overwrite: bool = False
    skip_validate: bool = False
    solc: str | None = None
    solc_base_path: str | None = None
    solc_include_path: Words = []
    solc_allow_paths: Words = []
    solc_remappings: Words = []
    solc_optimize: bool = False
    solc_evm_version: str | None = None


class ConfigEntry:
    """An entry, with the folder that its paths count from."""

    def __init__(self, fields: Mapping[str, Any], folder: Path, where: str) -> None:
        keys = (key.replace("-", "_") for key in fields)
        renamed = {_OLDER_KEYS.get(key, key): value for key, value in zip(keys, fields.values(), strict=True)}
        self.options = validated(
            EntryOptions, {k: v for k, v in renamed.items() if v is not None}, "key", where
        )
        self.where = where
        # Today's Gambit counts from the config's folder; the spec's counted from the working one.
        only_here = not (folder / self.options.filename).exists() and Path(self.options.filename).exists()
        self.folder = Path.cwd() if only_here else folder
        self.file = self.path(self.options.filename)
        if not self.file.is_file():
            raise UnderstudyError(f"{where}: {self.file} is not a file", "Name a Solidity source file.")

    def path(self, name: str) -> Path:
        return Path(os.path.normpath(self.folder / name))

    def selection(self, default: tuple[Operator, ...]) -> Selection:
        chosen = operators.named(self.options.mutations, self.where) or default
        return Selection(tuple(self.options.contract), tuple(self.options.functions), chosen, self.where)

    def count(self, default: int | None) -> int | None:
        return None if self.options.num_mutants == "all" else self.options.num_mutants or default

    def seed(self) -> int:
        return random.getrandbits(64) if self.options.random_seed else self.options.seed


def read_config(file: Path, overrides: Mapping[str, Any]) -> list[ConfigEntry]:
    try:
        document = json.loads(file.read_bytes())
    except json.JSONDecodeError as error:
        raise UnderstudyError(
            f"{file}:{error.lineno}:{error.colno}: {error.msg}", "Correct the JSON there."
        ) from error
    except (UnicodeDecodeError, RecursionError) as error:
        raise UnderstudyError(f"{file} is not a JSON config", "Save it as JSON, in UTF-8.") from error
    entries = document if isinstance(document, list) else [document]
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        raise UnderstudyError(
            f"{file} is neither an object nor a list of them", 'Try {"filename": "Token.sol"}.'
        )
    places = (f"{file}, entry {n}" if len(entries) > 1 else str(file) for n in range(1, len(entries) + 1))
    return [
        ConfigEntry({**entry, **overrides}, file.absolute().parent, where)
        for entry, where in zip(entries, places, strict=True)
    ]
