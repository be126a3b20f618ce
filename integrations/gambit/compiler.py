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
from integrations.gambit.config import ConfigEntry

_USUAL_VERSIONS = [(0, 8, 28), (0, 7, 6), (0, 6, 12)]


def target_of(entry: ConfigEntry) -> Target:
    options = entry.options
    base = entry.path(options.solc_base_path or ".")

    def unit(path: Path) -> str:
        return str(path.relative_to(base) if path.is_relative_to(base) else path)

    remappings, allowed = (
        [],
        [base, entry.file.parent, *(entry.path(p.rpartition("=")[2]) for p in options.solc_allow_paths)],
    )
    for remapping in options.solc_remappings:
        prefix, equals, name = remapping.partition("=")
        if not (prefix and equals):
            raise UnderstudyError(
                f"{entry.where}: the remapping '{remapping}' has no '='", "Write prefix=folder."
            )
        folder = entry.path(name) if entry.path(name).exists() else base / name
        remappings.append(f"{prefix}={unit(folder)}{'/' * (name.endswith('/') or prefix.endswith('/'))}")
        allowed.append(folder)
    source = Source.read(entry.file, unit(entry.file))
    # solc reads imports from the folder that it runs in; --base-path is too new for some.
    includes = [
        word for name in options.solc_include_path for word in ("--include-path", str(entry.path(name)))
    ]
    arguments = [*(["--base-path", str(base), *includes] if includes else []), "--allow-paths"]
    arguments.append(",".join(map(os.path.realpath, allowed)))
    settings = {"remappings": remappings, "optimizer": {"enabled": options.solc_optimize}}
    settings |= {"evmVersion": options.solc_evm_version} if options.solc_evm_version else {}
    if not base.is_dir():
        raise UnderstudyError(
            f"{entry.where}: the base path {base} is not a folder", "Correct the base path."
        )
    return Target(source, Compilation(_solc(entry, source), base, settings, tuple(arguments)))


def _solc(entry: ConfigEntry, source: Source) -> Solc:
    name = entry.options.solc or "solc"
    if found := shutil.which(entry.path(name)) or shutil.which(name):
        return Solc.at(Path(found).absolute())
    if name == "solc":
        return install.obtain(_version_for(source))
    if numbers := re.fullmatch(r"(?:solc)?-?v?(?:0\.)?(\d+)\.(\d+)", name):
        return install.obtain((0, int(numbers[1]), int(numbers[2])))
    raise UnderstudyError(
        f"{entry.where}: no compiler '{name}' on PATH", "Name a solc binary, or a version: 0.8.28."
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
