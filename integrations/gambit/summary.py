"""Runs `gambit summary`."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from core.support.errors import UnderstudyError, unknown_name
from integrations.cli import console
from integrations.gambit.mutate import show
from integrations.gambit.output import RESULTS


class _Listed(BaseModel):
    id: str
    description: str
    diff: str
    name: str


def summarise(folder: Path, ids: Sequence[str]) -> None:
    file = folder / RESULTS
    hint = "Run `gambit mutate` first, or name its folder with --mutation-directory."
    try:
        listed = {entry.id: entry for entry in TypeAdapter(list[_Listed]).validate_json(file.read_bytes())}
    except FileNotFoundError as error:
        raise UnderstudyError(f"{file} does not exist", hint) from error
    except ValidationError as error:
        raise UnderstudyError(f"{file} is not a list of mutants: {error.errors()[0]['msg']}", hint) from error
    for missing in (name for name in ids if name not in listed):
        raise unknown_name("mutant", missing, listed, str(file))
    for entry in (listed[name] for name in ids or listed):
        show(entry.id, entry.description, entry.diff)
        console.out.print(f"Path: {folder / entry.name}\n")
