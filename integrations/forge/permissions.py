"""`fs_permissions` for a copy of the project. forge takes them from files only, so those are edited."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from core.campaign.sandbox.sandbox import Sandbox
from integrations.campaign.settings import read_toml
from integrations.forge.config import Permission


def in_the_copy(root: Path, permissions: Sequence[Permission]) -> dict[Path, bool]:
    """What has to be copied for the tests, and whether they can write to it."""
    granted = sorted((p for p in permissions if p.can_read or p.can_write), key=lambda p: p.can_write)
    return {path: p.can_write for p in granted if (path := _copied_part(root, p.path))}


def outside_the_copy(root: Path, permissions: Sequence[Permission]) -> list[Path]:
    """Absolute paths beyond the root. They are the user's own choice, and still lead to the real files."""
    absolute = (Path(p.path).resolve() for p in permissions if p.can_read and Path(p.path).is_absolute())
    return [path for path in absolute if not path.is_relative_to(root)]


def make_relative(sandbox: Sandbox, root: Path, files: Sequence[Path]) -> None:
    """An absolute path into the project would open the user's tree to a mutant, and not open the copy."""
    for file in files:
        document = read_toml(sandbox.at(file))
        lists = [found for found in _lists_in(document) if any(Path(p["path"]).is_absolute() for p in found)]
        for permissions in lists:
            for permission in list(permissions):
                real = Path(permission["path"]).resolve()
                if Path(permission["path"]).is_absolute() and (
                    part := _copied_part(root, permission["path"])
                ):
                    permissions.append(permission | {"path": os.path.relpath(part, root)})
                    if real.is_relative_to(root):
                        permissions.remove(permission)
        if lists:
            sandbox.write(file, tomli_w.dumps(document))


def allow_writing(
    sandbox: Sandbox, files: Sequence[Path], in_force: Sequence[Permission], folder: str
) -> None:
    """Add a permission to every profile. The first file is the main one."""
    documents = [read_toml(sandbox.at(file)) for file in files]
    if not any(list(_lists_in(document.get("profile", {}).get("default"))) for document in documents):
        default = documents[0].setdefault("profile", {}).setdefault("default", {})
        default["fs_permissions"] = [p.model_dump() for p in in_force if not Path(p.path).is_absolute()]
    for file, document in zip(files, documents, strict=True):
        for permissions in _lists_in(document):
            permissions.append({"access": "write", "path": folder})
        sandbox.write(file, tomli_w.dumps(document))


def _copied_part(root: Path, name: str) -> Path | None:
    if not Path(name).is_absolute():
        return Path(os.path.normpath(root / name))
    real = Path(name).resolve()
    return real if real.is_relative_to(root) else root if root.is_relative_to(real) else None


def _lists_in(table: object) -> Iterator[list[dict[str, Any]]]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key.replace("-", "_") == "fs_permissions":
            yield value
        else:
            yield from _lists_in(value)
