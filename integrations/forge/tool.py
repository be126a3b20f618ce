"""Opens a Foundry project for the shared `mutate` command."""

from collections.abc import Sequence
from pathlib import Path

from core.support.redaction import Redactor
from integrations.campaign.settings import Settings
from integrations.campaign.tool import OpenProject
from integrations.forge import config
from integrations.forge.arguments import sort_arguments
from integrations.forge.builder import ForgeBuilder
from integrations.forge.kept_builds import KeptBuilds
from integrations.forge.project import ForgeProject
from integrations.forge.snapshot import ForgeLayout

find_root = config.find_root


def open_project(
    root: Path, paths: Sequence[Path], ours: Settings, scratch: Path, redact: Redactor
) -> OpenProject:
    forge = config.find_forge()
    arguments = sort_arguments(forge, tuple(ours.test_args))
    settings = config.read_config(forge, root, arguments)
    redact.add(settings.secrets)
    project = ForgeProject(forge, ForgeLayout(root, settings, arguments), arguments, scratch, paths)
    return OpenProject(
        targets=lambda: project.targets,
        builder=ForgeBuilder(project, KeptBuilds(project, ours), ours.jobs),
        compilers=project.compilers.all,
        versions=project.versions,
        snapshot=project.snapshot,
        contents=project.contents,
        setup=settings.digest,
        built_files=project.built_files,
    )
