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
from integrations.gambit.config import Job, read_config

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
    jobs = (
        read_config(config, given)
        if config
        else [
            Job({"filename": file, **given}, Path.cwd(), "the command line") for file in dict.fromkeys(files)
        ]
    )
    with threads(2) as pool:
        results = dict(zip(jobs, pool.map(lambda job: _mutant_files(job, jobs), jobs), strict=True))
    for folder, of_folder in grouped(jobs, _outdir).items():
        # Entries may overlap; a mutant that two of them choose is written once.
        items = list(
            {(item.original, item.mutant.id): item for job in of_folder for item in results[job][0]}.values()
        )
        overwrite = not any(job.entry.no_overwrite for job in of_folder)
        output.write(folder, output.render(folder, items), overwrite=overwrite)
        for number, item in enumerate(items if verbose else (), 1):
            show(str(number), item.title, item.diff)
        available = sum(results[job][1] for job in of_folder)
        console.out.print(f"Wrote {len(items)} of {available} possible mutants to {os.path.relpath(folder)}")


def show(mutant_id: str, description: str, diff: str) -> None:
    console.out.print(f"Mutant {mutant_id}: {description}", style="bold")
    console.diff(diff.splitlines())


def _outdir(job: Job) -> Path:
    return job.path(job.entry.outdir) if job.entry.outdir else Path("out").absolute()


def _mutant_files(job: Job, jobs: Sequence[Job]) -> tuple[list[output.MutantFile], int]:
    """Also returns how many there were to choose from."""
    sourceroot, selection, target = _sourceroot(job, jobs), job.selection(operators.GAMBIT), target_of(job)
    checking = Checking.NONE if job.entry.skip_validate else Checking.CODE
    mutants = generate([target], selection, checking=checking)
    chosen = sample(mutants, job.count(_DEFAULT_COUNT), job.seed())
    notes = comments(target.compilation, chosen) if chosen else {}
    saved = SavedFile(target.source)
    titles = {operator.name: operator.title for operator in selection.operators}
    return [
        output.MutantFile(
            mutant,
            titles[mutant.operator],
            job.file,
            sourceroot,
            saved.patched([note, *mutant.edits]),
            not job.entry.no_export,
        )
        for mutant, note in notes.items()
    ], len(mutants)


def _sourceroot(job: Job, jobs: Sequence[Job]) -> Path:
    if not job.entry.sourceroot:
        return Path(os.path.commonpath([job.folder, *(other.file.parent for other in jobs)]))
    if not job.file.is_relative_to(root := job.path(job.entry.sourceroot)):
        raise UnderstudyError(
            f"{job.where}: {job.file} is not under the source root {root}", "Correct sourceroot."
        )
    return root
