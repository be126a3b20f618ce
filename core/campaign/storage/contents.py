"""Hashes of what a snapshot holds, for telling whether a stored verdict still stands."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from core.campaign.sandbox.sandbox import Sandbox
from core.support.hashing import digest, hash_file

_CODE = (".sol", ".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".toml")
_TOOL_PREFIXES = ("FOUNDRY_", "FORGE_", "DAPP_", "HARDHAT_")
_SET_BY_THE_SHELL = {"_", "OLDPWD", "PWD", "SHLVL"}


def environment(names: Iterable[str] | None = None) -> str:
    """A hash of these variables, or of all that a test could read."""
    chosen = os.environ.keys() - _SET_BY_THE_SHELL if names is None else names
    return digest({name: os.environ.get(name) for name in chosen})


def tool_environment() -> str:
    return environment(name for name in os.environ if name.startswith(_TOOL_PREFIXES))


class Contents:
    """The hash of every file in a snapshot."""

    def __init__(self, sandbox: Sandbox, root: Path) -> None:
        self.files: dict[str, str] = {}  # by their names from the root
        for folder, subfolders, names in os.walk(sandbox.top):
            for file in (Path(folder, name) for name in (*names, *subfolders)):
                name = os.path.relpath(file, sandbox.at(root))
                if file.is_symlink():
                    target = file.readlink()
                    # An absolute link leads to the user's own installed package or program.
                    self.files[name] = digest(target, _hash_all(target) if target.is_absolute() else "")
                elif file.is_file():
                    self.files[name] = hash_file(file)

    def of(self, counts: Callable[[str], bool] = lambda name: True) -> str:
        return digest({name: found for name, found in self.files.items() if counts(name)})

    @property
    def code(self) -> str:
        """The same for one commit on any machine."""
        return self.of(lambda name: name.endswith(_CODE))


def _hash_all(path: Path) -> str:
    """On strings and into one hash, since installed packages have tens of thousands of small files."""
    whole = hashlib.sha256(hash_file(path).encode())
    for folder, subfolders, names in os.walk(path):
        subfolders.sort()
        for file in (f"{folder}/{name}" for name in sorted(names)):
            with suppress(FileNotFoundError), open(file, "rb", buffering=0) as opened:  # noqa: PTH123
                data = opened.read()
                whole.update(b"%b\0%d\0" % (os.fsencode(file.removeprefix(str(path))), len(data)))
                whole.update(data)
    return whole.hexdigest()
