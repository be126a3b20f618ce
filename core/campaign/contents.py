"""Hashes of what a snapshot holds, for telling whether a stored verdict still stands."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from core.campaign.workspace import Mirror

_CODE = (".sol", ".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".toml")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


class Contents:
    def __init__(self, mirror: Mirror, root: Path) -> None:
        self.files: dict[str, str] = {}  # by their names from the root
        words: set[str] = set()
        for folder, subfolders, names in os.walk(mirror.top):
            for file in (Path(folder, name) for name in (*names, *subfolders)):
                name = os.path.relpath(file, mirror.at(root))
                if file.is_symlink():
                    # A borrowed package is known by its manifest.
                    manifest = file / "package.json"
                    self.files[name] = digest(
                        file.readlink(), _hash(manifest if manifest.is_file() else file)
                    )
                elif file.is_file():
                    self.files[name] = _hash(file)
                    if name.endswith(_CODE) and (b"env" in (data := file.read_bytes()) or b"${" in data):
                        words.update(word.decode() for word in re.findall(rb"""["'.{](\w+)""", data))
        # The variables that some code names, and those that the tools read.
        self.environment = digest(
            {
                n: v
                for n, v in os.environ.items()
                if n in words or n.startswith(("FOUNDRY_", "DAPP_", "HARDHAT_"))
            }
        )

    def of(self, counts: Callable[[str], bool] = lambda name: True) -> str:
        return digest({name: found for name, found in self.files.items() if counts(name)})

    @property
    def code(self) -> str:
        """The same for one commit on any machine."""
        return self.of(lambda name: name.endswith(_CODE))


def _hash(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
