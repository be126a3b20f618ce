"""`--patches`: reads a folder of hand-written mutants, with `git apply`."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from core.mutation.mutant import Mutant
from core.mutation.patches import patch_mutant
from core.solidity.source import Source
from core.support import process
from core.support.errors import UnderstudyError
from integrations.cli import console

_HINT = "Make the change in your tree, and save `git diff --relative` from the project's root."


def patch_files(folder: Path) -> list[Path]:
    files = sorted(
        file for file in folder.rglob("*") if file.suffix in (".patch", ".diff") and file.is_file()
    )
    if not files:
        raise UnderstudyError(f"no .patch or .diff file in {folder}", "Name a folder that has some.")
    return files


def read_patches(folder: Path, root: Path, sources: Mapping[str, Source]) -> Iterator[Mutant]:
    """`sources` are those that the campaign mutates, by their names from the root."""
    for file in patch_files(folder):
        # A source is read without its CRs and its byte order mark, so the patch must be too.
        patch = Source.read(file, str(file)).text.replace("\ufeff", "").removesuffix("\n") + "\n"
        with tempfile.TemporaryDirectory() as scratch:
            strip, name, path = _find_target(file, patch, Path(scratch), root)
            if path not in sources:
                console.warn(f"{file} is left out, as {path} is not among the sources to mutate")
                continue
            (copy := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(sources[path].data)
            if (applied := _git_apply([strip], patch, Path(scratch))).returncode:
                raise UnderstudyError(f"{file} does not apply to {path}:\n{applied.stderr.strip()}", _HINT)
            if not copy.is_file() or (patched := copy.read_bytes().decode()) == sources[path].text:
                raise UnderstudyError(f"{file} does not edit the text of {path}", _HINT)
        yield patch_mutant(str(file.relative_to(folder)), sources[path], patched)


def _find_target(file: Path, patch: str, scratch: Path, root: Path) -> tuple[str, str, str]:
    """git's flag for reading the patch, its name for the file, and the file's name from the root."""
    names: list[str] = []
    for strip in "-p1", "-p0":
        listed = _git_apply([strip, "--numstat", "-z"], patch, scratch)
        names = [entry.split("\t", 2)[-1] for entry in listed.stdout.split("\0") if entry] or names
        if len(set(names)) > 1:
            raise UnderstudyError(
                f"{file} changes {len(set(names))} files", "A mutant changes one; split it."
            )
        parts = PurePosixPath(names[0]).parts if names and not listed.returncode else ()
        # Without --relative, git starts the name at the top of the repository.
        for start in range(len(parts)) if not {"..", "/"} & set(parts) else ():
            if (
                root.parts[len(root.parts) - start :] == parts[:start]
                and root.joinpath(*parts[start:]).is_file()
            ):
                return strip, names[0], "/".join(parts[start:])
    problem = f"changes {names[0]}, which the project lacks" if names else "is not a patch that git can read"
    raise UnderstudyError(f"{file} {problem}", _HINT)


def _git_apply(flags: Sequence[str], patch: str, folder: Path) -> process.Finished:
    outside_git = os.environ | {"GIT_DIR": str(folder / "no-repository"), "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "apply", "--whitespace=nowarn", *flags]
    return process.run(command, cwd=folder, env=outside_git, stdin=patch)
