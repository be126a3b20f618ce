"""The compiler and settings for a file that belongs to no project."""

import os
import re
import shutil
from pathlib import Path

from core.mutation.generation import Target
from core.solidity import install
from core.solidity.solc import OLDEST, Compilation, Solc, Version, parse_version, version_name
from core.solidity.source import Source
from core.support.errors import UnderstudyError
from integrations.gambit.config import Job

_USUAL_VERSIONS = [(0, 8, 28), (0, 7, 6), (0, 6, 12)]


def target_of(job: Job) -> Target:
    entry = job.entry
    base = job.path(entry.solc_base_path or ".")

    def unit(path: Path) -> str:
        return str(path.relative_to(base) if path.is_relative_to(base) else path)

    remappings, allowed = (
        [],
        [base, job.file.parent, *(job.path(p.rpartition("=")[2]) for p in entry.solc_allow_paths)],
    )
    for remapping in entry.solc_remappings:
        prefix, equals, name = remapping.partition("=")
        if not (prefix and equals):
            raise UnderstudyError(
                f"{job.where}: the remapping '{remapping}' has no '='", "Write prefix=folder."
            )
        folder = job.path(name) if job.path(name).exists() else base / name
        remappings.append(f"{prefix}={unit(folder)}{'/' * (name.endswith('/') or prefix.endswith('/'))}")
        allowed.append(folder)
    source = Source.read(job.file, unit(job.file))
    # solc reads imports from the folder that it runs in; --base-path is too new for some.
    includes = [word for name in entry.solc_include_path for word in ("--include-path", str(job.path(name)))]
    arguments = [*(["--base-path", str(base), *includes] if includes else []), "--allow-paths"]
    arguments.append(",".join(map(os.path.realpath, allowed)))
    settings = {"remappings": remappings, "optimizer": {"enabled": entry.solc_optimize}}
    settings |= {"evmVersion": entry.solc_evm_version} if entry.solc_evm_version else {}
    if not base.is_dir():
        raise UnderstudyError(f"{job.where}: the base path {base} is not a folder", "Correct the base path.")
    return Target(source, Compilation(_solc(job, source), base, settings, tuple(arguments)))


def _solc(job: Job, source: Source) -> Solc:
    name = job.entry.solc or "solc"
    if found := shutil.which(job.path(name)) or shutil.which(name):
        return Solc.at(Path(found).absolute())
    if name == "solc":
        return install.obtain(_version_for(source))
    if numbers := re.fullmatch(r"(?:solc)?-?v?(?:0\.)?(\d+)\.(\d+)", name):
        return install.obtain((0, int(numbers[1]), int(numbers[2])))
    raise UnderstudyError(
        f"{job.where}: no compiler '{name}' on PATH", "Name a solc binary, or a version: 0.8.28."
    )


def _version_for(source: Source) -> Version:
    """A version that the file's pragma allows, preferring one that is installed."""
    from packaging.version import Version as Release
    from solcx.install import select_pragma_version

    pragmas = [found.decode() for found in re.findall(rb"pragma\s+solidity([^;]*);", source.code)]
    named = [v for pragma in pragmas for word in pragma.split() if (v := parse_version(word)) and v >= OLDEST]
    for version in (*install.installed_versions(), *_USUAL_VERSIONS, *named):
        if all(select_pragma_version(pragma, [Release(version_name(version))]) for pragma in pragmas):
            return version
    raise UnderstudyError(
        f"{source.path}: no solc from {version_name(OLDEST)} on fits the pragma",
        "Name a compiler with --solc.",
    )
