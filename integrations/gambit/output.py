"""The output folder. It may be Foundry's `out/` too, so only files that we wrote are ever replaced."""

import csv
import hashlib
import io
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.mutation.mutant import Mutant
from core.report.patch import Patched
from core.support.errors import UnderstudyError

RESULTS = "gambit_results.json"
_MANIFEST = ".understudy-files.json"


@dataclass(frozen=True)
class MutantFile:
    mutant: Mutant
    title: str
    original: Path
    sourceroot: Path
    patched: Patched
    is_exported: bool

    @property
    def diff(self) -> str:
        name = os.path.relpath(self.original)
        return f"--- {name}\t\n+++ {name}\t\n{self.patched.hunks}"  # the tab ends a name that has spaces


def render(folder: Path, mutants: Sequence[MutantFile]) -> dict[str, str]:
    """Every file to write, by its name in the folder."""
    files, spec, today, log = {}, [], [], io.StringIO()
    for number, item in enumerate(mutants, 1):
        original = str(item.original.relative_to(item.sourceroot))
        name = f"mutants/{number}/{original}"
        if item.is_exported:
            files[name] = item.patched.text
        common = {"description": item.title, "diff": item.diff, "id": str(number)}
        spec.append(common | {"name": os.path.relpath(folder / name)})
        today.append(common | {"name": name, "original": original, "sourceroot": str(item.sourceroot)})
        mutant = item.mutant
        line, column = mutant.source.position(mutant.span.start)
        row = number, item.title, original, f"{line}:{column}", mutant.original, mutant.replacement
        csv.writer(log, lineterminator="\n").writerow(row)
    as_json = {"results.json": spec, RESULTS: today}
    files |= {name: json.dumps(value, indent=2, ensure_ascii=False) + "\n" for name, value in as_json.items()}
    return files | {"mutants.log": log.getvalue()}


def write(folder: Path, files: Mapping[str, str], *, overwrite: bool) -> None:
    contents = {name: text.encode() for name, text in files.items()}
    ours = {name for name, digests in _manifest(folder).items() if _digest_of(folder / name) in digests}
    if ours and not overwrite:
        raise UnderstudyError(
            f"{folder} already holds mutants", "Drop no_overwrite, or choose another --outdir."
        )
    if others := [name for name in contents if name not in ours and os.path.lexists(folder / name)]:
        raise UnderstudyError(
            f"{folder / others[0]} would be overwritten, and it is not as Understudy wrote it",
            "Move it away, or choose another --outdir.",
        )
    for name in ours:
        (folder / name).unlink()
    for name in ours - contents.keys():
        with suppress(OSError):  # a folder that holds anything else stays
            os.removedirs((folder / name).parent)
    folder.mkdir(parents=True, exist_ok=True)
    # Listed first, so that the files of an interrupted run are known to be ours.
    listing = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
    (folder / _MANIFEST).write_text(json.dumps({"format": 1, "files": listing}))
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def _manifest(folder: Path) -> dict[str, set[str]]:
    try:
        listed = json.loads((folder / _MANIFEST).read_bytes())["files"]
    except FileNotFoundError, ValueError, KeyError:
        return {}
    empty = hashlib.sha256().hexdigest()  # what an interrupted write leaves
    return {n: {digest, empty} for n, digest in listed.items() if ".." not in Path(n).parts and n[0] != "/"}


def _digest_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
