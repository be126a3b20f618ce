"""Runs `gambit mutate`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.mutation import operators
from core.mutation.generation import Checking, generate, sample
from core.report.patch import SavedFile
from core.support.errors import UnderstudyError
from core.support.grouping import grouped
from core.support.workers import threads
from integrations.cli import console
from integrations.gambit import output
from integrations.gambit.annotation import comments
from integrations.gambit.compiler import target_of
from integrations.gambit.config import ConfigEntry, read_config

_DEFAULT_COUNT = 5
_PATH_FLAGS = ("outdir", "sourceroot", "solc_base_path")


def write_mutants(
    files: Sequence[str], config: Path | None, flags: Mapping[str, Any], *, verbose: bool
) -> None:
    if bool(files) == bool(config):
        raise UnderstudyError(
            "name either Solidity files or a config", "Try `-f Token.sol` or `--json config.json`."
        )
    given = {name: value for name, value in flags.items() if value not in (None, []) and value is not False}
    given |= {name: str(Path(given[name]).absolute()) for name in _PATH_FLAGS if name in given}
    entries = (
        read_config(config, given)
        if config
        else [
            ConfigEntry({"filename": file, **given}, Path.cwd(), "the command line")
            for file in dict.fromkeys(files)
        ]
    )
    with threads(2) as pool:
        results = dict(
            zip(entries, pool.map(lambda entry: _mutant_files(entry, entries), entries), strict=True)
        )
    for folder, of_folder in grouped(entries, _outdir).items():
        # Entries may overlap; a mutant that two of them choose is written once.
        items = list(
            {
                (item.original, item.mutant.id): item for entry in of_folder for item in results[entry][0]
            }.values()
        )
        overwrite = not any(entry.options.no_overwrite for entry in of_folder)
        output.write(folder, output.render(folder, items), overwrite=overwrite)
        for number, item in enumerate(items if verbose else (), 1):
            show(str(number), item.title, item.diff)
        available = sum(results[entry][1] for entry in of_folder)
        console.out.print(f"Wrote {len(items)} of {available} possible mutants to {os.path.relpath(folder)}")


def show(mutant_id: str, description: str, diff: str) -> None:
    console.out.print(f"Mutant {mutant_id}: {description}", style="bold")
    console.diff(diff.splitlines())


def _outdir(entry: ConfigEntry) -> Path:
    return entry.path(entry.options.outdir) if entry.options.outdir else Path("out").absolute()


def _mutant_files(entry: ConfigEntry, entries: Sequence[ConfigEntry]) -> tuple[list[output.MutantFile], int]:
    """Also returns how many there were to choose from."""
    sourceroot, selection, target = (
        _sourceroot(entry, entries),
        entry.selection(operators.GAMBIT),
        target_of(entry),
    )
    checking = Checking.NONE if entry.options.skip_validate else Checking.CODE
    mutants = generate([target], selection, checking=checking)
    chosen = sample(mutants, entry.count(_DEFAULT_COUNT), entry.seed())
    notes = comments(target.compilation, chosen) if chosen else {}
    saved = SavedFile(target.source)
    titles = {operator.name: operator.title for operator in selection.operators}
    return [
        output.MutantFile(
            mutant,
            titles[mutant.operator],
            entry.file,
            sourceroot,
            saved.patched([note, *mutant.edits]),
            not entry.options.no_export,
        )
        for mutant, note in notes.items()
    ], len(mutants)


def _sourceroot(entry: ConfigEntry, entries: Sequence[ConfigEntry]) -> Path:
    if not entry.options.sourceroot:
        return Path(os.path.commonpath([entry.folder, *(other.file.parent for other in entries)]))
    if not entry.file.is_relative_to(root := entry.path(entry.options.sourceroot)):
        raise UnderstudyError(
            f"{entry.where}: {entry.file} is not under the source root {root}", "Correct sourceroot."
        )
    return root
