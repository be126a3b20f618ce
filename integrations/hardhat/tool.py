"""Opens a Hardhat project for the shared `mutate` command."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from core.support.hashing import digest
from core.support.redaction import Redactor
from integrations.campaign.settings import Settings
from integrations.campaign.tool import OpenProject
from integrations.hardhat import installation
from integrations.hardhat.arguments import driver_options
from integrations.hardhat.builder import HardhatBuilder
from integrations.hardhat.project import HardhatProject

find_root = installation.find_root


def open_project(
    root: Path, paths: Sequence[Path], settings: Settings, scratch: Path, redact: Redactor
) -> OpenProject:
    hardhat = installation.hardhat_version(root)
    major = min(int(hardhat.split(".")[0]), 3)
    node = installation.node_version(major)
    project = HardhatProject(
        root, driver_options(root, settings.test_args) | {"major": major}, scratch, redact
    )
    targets = cache(lambda: project.build_and_find(paths))
    return OpenProject(
        targets=targets,
        builder=HardhatBuilder(project, targets, settings.jobs),
        snapshot=project.plain,
        contents=project.contents,
        compilers=project.compilers,
        # `hardhat vars` keeps its values outside the project.
        setup=digest(project.secrets, project.config_answers),
        can_switch=not project.uses_external_node,
        versions={"hardhat": hardhat, "node": node, "solc": ", ".join(map(str, project.compilers))},
    )
