"""What the `mutate` command needs from a test tool's package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from core.campaign.options import Options, Strategy
from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.storage.contents import Contents
from core.campaign.tool import Builder
from core.mutation.generation import Target
from core.solidity.solc import Solc
from core.support.redaction import Redactor
from integrations.campaign.settings import Settings


@dataclass(frozen=True)
class OpenProject:
    """A snapshot of the user's project, and the means to build it."""

    targets: Callable[[], Sequence[Target]]  # it may have to build, so call it before using the builder
    builder: Builder
    compilers: Sequence[Solc]
    versions: Mapping[str, str]
    snapshot: Sandbox
    contents: Contents
    setup: str = ""  # a hash of any settings from outside the snapshot
    can_switch: bool = True  # if not, every mutant is rebuilt
    built_files: frozenset[str] = frozenset()  # those of `contents` that the user's own build wrote

    def options(self, settings: Settings) -> Options:
        return Options(
            settings.strategy if self.can_switch else Strategy.REBUILD,
            settings.jobs,
            settings.timeout,
            settings.matrix,
            settings.verify,
            settings.seed,
            settings.equivalents,
        )


class Tool(Protocol):
    """The module `integrations.<name>.tool`."""

    def find_root(self, given: Path | None, test_arguments: Sequence[str]) -> Path: ...

    def open_project(
        self, root: Path, paths: Sequence[Path], settings: Settings, scratch: Path, redact: Redactor
    ) -> OpenProject:
        """Take a snapshot into `scratch`. With no `paths`, the targets are the project's own sources.

        Each secret that the tool comes across, now or in a run, is added to `redact`.
        """


def load_tool(name: str) -> Tool:
    return import_module(f"integrations.{name}.tool")
