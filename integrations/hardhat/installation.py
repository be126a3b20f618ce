"""Finds a Hardhat project, and checks that it can run here."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from core.solidity.solc import parse_version, version_name
from core.support import process
from core.support.errors import UnderstudyError
from integrations.campaign.sources import nearest_root

_OLDEST_NODE = {2: (18,), 3: (22, 13)}


def find_root(given: Path | None, test_arguments: Sequence[str]) -> Path:
    return nearest_root(given, "hardhat.config.*", "Hardhat")


def hardhat_version(root: Path) -> str:
    manifests = (folder / "node_modules/hardhat/package.json" for folder in (root, *root.parents))
    manifest = next((file for file in manifests if file.is_file()), None)
    if manifest is None:
        raise UnderstudyError(
            f"Hardhat is not in a node_modules folder at or above {root}",
            "Run `npm install` or its equal. With Yarn 2 or later, set `nodeLinker: node-modules`.",
        )
    version = str(json.loads(manifest.read_bytes())["version"])
    if (parse_version(version) or ()) < (2, 21):
        raise UnderstudyError(f"Hardhat {version} is too old", "Use Hardhat 2.21 or later.")
    return version


def node_version(major: int) -> str:
    if not shutil.which("node"):
        raise UnderstudyError("node is not on PATH", "Install Node.js.")
    version = process.run(["node", "--version"]).stdout.strip()
    if (parse_version(version) or ()) < _OLDEST_NODE[major]:
        raise UnderstudyError(
            f"Node.js {version} is too old for Hardhat {major}",
            f"Use Node.js {version_name(_OLDEST_NODE[major])} or later.",
        )
    return version
