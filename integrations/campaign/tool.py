"""What the `mutate` command needs from a test tool's package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Protocol

from core.campaign.campaign import Strategy
from core.campaign.contents import Contents
from core.campaign.protocol import Runner
from core.campaign.workspace import Mirror
from core.mutation.equivalence import Users
from core.mutation.generation import Target
from core.solidity.solc import Solc
from core.support.redaction import Redactor
from integrations.campaign.settings import Settings


@dataclass(frozen=True)
class OpenProject:
    targets: Sequence[Target]
    runner: Runner
    users_of: Callable[[str], Users]
    compilers: Sequence[Solc]
    versions: Mapping[str, str]
    snapshot: Mirror
    contents: Contents
    setup: str = ""  # a hash of any settings from outside the snapshot
    can_switch: bool = True  # if not, every mutant is rebuilt
    is_built: Callable[[str], bool] = lambda name: (
        False
    )  # whether a file is the output of the user's own build

    def strategy(self, settings: Settings) -> Strategy:
        return settings.strategy if self.can_switch else Strategy.REBUILD


class Tool(Protocol):
    def find_root(self, given: Path | None, test_arguments: Sequence[str]) -> Path: ...

    def open_project(
        self, root: Path, paths: Sequence[Path], settings: Settings, scratch: Path, redact: Redactor
    ) -> OpenProject:
        """Take a snapshot into `scratch`. With no `paths`, the targets are the project's own sources.

        Each secret that the tool comes across, now or in a run, is added to `redact`.
        """


def load_tool(name: str) -> Tool:
    return import_module(f"integrations.{name}.tool")
