"""Opens a Foundry project for the shared `mutate` command."""

from collections.abc import Sequence
from pathlib import Path

from core.support.redaction import Redactor
from integrations.campaign.settings import Settings
from integrations.campaign.tool import OpenProject
from integrations.forge import config
from integrations.forge.arguments import sort_arguments
from integrations.forge.project import ForgeProject
from integrations.forge.runner import ForgeRunner
from integrations.forge.snapshot import Layout

find_root = config.find_root


def open_project(
    root: Path, paths: Sequence[Path], ours: Settings, scratch: Path, redact: Redactor
) -> OpenProject:
    forge = config.find_forge()
    arguments = sort_arguments(forge, ours.test_args)
    settings = config.read_config(forge, root, arguments)
    redact.add(settings.secrets)
    project = ForgeProject(forge, Layout(root, settings, arguments), arguments, scratch, paths)
    runner = ForgeRunner(project)
    return OpenProject(
        targets=project.targets,
        runner=runner,
        users_of=runner.users_of,
        compilers=project.compilers.all,
        versions=project.versions(),
        snapshot=project.snapshot,
        contents=project.contents,
        setup=settings.digest,
        is_built=project.is_built,
    )
