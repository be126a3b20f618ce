"""Finds a version of solc, or installs it."""

import os
import shlex
import sys
from pathlib import Path

from core.solidity.solc import Solc, Version, parse_version, version_name
from core.support import npm, process
from core.support.errors import UnderstudyError


def svm_folder() -> Path:
    home = Path.home()
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    if sys.platform == "darwin":
        data = home / "Library/Application Support"
    return home / ".svm" if (home / ".svm").exists() else data / "svm"


def svm_binary(folder: Path, version: Version) -> Path:
    return folder / version_name(version) / f"solc-{version_name(version)}"


def installed_versions() -> list[Version]:
    """Native compilers before npm's, and the newest first."""
    native = (*svm_folder().glob("*/solc-*"), *_solcx_folder().glob("solc-v*"))
    groups = (
        {parse_version(path.name) for path in paths}
        for paths in (native, npm.cache_folder().glob("solc-js-*"))
    )
    return [version for group in groups for version in sorted(filter(None, group), reverse=True)]


def _solcx_folder() -> Path:
    return Path(os.environ.get("SOLCX_BINARY_PATH") or Path.home() / ".solcx")


def obtain(version: Version, *, offline: bool = False) -> Solc:
    """A native compiler if one is here or can be downloaded, else the npm build of the same version."""
    name = version_name(version)
    solcx, from_npm = _solcx_folder() / f"solc-v{name}", npm.cache_folder() / f"solc-js-{name}"
    for path in svm_binary(svm_folder(), version), solcx:
        if path.is_file():
            return Solc.at(path)
    if (from_npm / "solc").is_file():
        _copy_script(from_npm)  # an earlier Understudy may have installed it
        return Solc.at(from_npm / "solc")
    hint = f"Install it with `svm install {name}`, or name a binary (for forge, in FOUNDRY_SOLC)."
    if offline:
        raise UnderstudyError(f"solc {name} is not installed, and the project is set to work offline", hint)
    # In a child, because py-solc-x sets no time limit on its download. -P keeps the user's modules out.
    script = "import solcx, sys; solcx.install_solc(sys.argv[1])"
    download = process.run([sys.executable, "-P", "-c", script, name], timeout=npm.DOWNLOAD_SECONDS)
    if solcx.is_file():
        return Solc.at(solcx)
    try:
        npm.install(f"solc@{name}", from_npm, lambda staged: _add_command_line(staged, from_npm))
    except UnderstudyError as problem:
        cause = (download.stderr.strip().splitlines() or ["timed out"])[-1][:200]
        raise UnderstudyError(f"cannot get solc {name}.\npy-solc-x: {cause}\nnpm: {problem}", hint) from None
    return Solc.at(from_npm / "solc")


def _add_command_line(staged: Path, destination: Path) -> None:
    _copy_script(staged)
    version = process.run(["node", staged / "solc_cli.cjs", "--version"])
    if version.returncode:
        raise UnderstudyError(version.log)
    # forge asks for the version on every run, so answer that without starting Node.
    write_launcher(staged / "solc", version.stdout, f'exec node {_quote(destination)}/solc_cli.cjs "$@"')


def _copy_script(folder: Path) -> None:
    script, copy = Path(__file__).with_name("solc_cli.cjs").read_bytes(), folder / "solc_cli.cjs"
    if not copy.is_file() or copy.read_bytes() != script:
        partial = folder / f"{os.getpid()}.partial"
        partial.write_bytes(script)
        partial.replace(copy)


def write_launcher(path: Path, version_text: str, shell_code: str) -> None:
    """Write a script that passes for solc."""
    path.parent.mkdir(parents=True, exist_ok=True)
    answer = f'[ "$1" = --version ] && {{ printf %s {_quote(version_text)}; exit; }}'
    path.write_text(f"#!/bin/sh\n{answer}\n{shell_code}\n")
    path.chmod(0o755)


def _quote(text: object) -> str:
    return shlex.quote(str(text))
