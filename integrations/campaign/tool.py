"""What the `mutate` command needs from a test tool's package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from core.campaign.protocol import Runner
from core.mutation.equivalence import Users
from core.mutation.generation import Target
from core.solidity.solc import Solc
from integrations.campaign.settings import Settings


@dataclass(frozen=True)
class OpenProject:
    targets: Sequence[Target]
    runner: Runner
    users_of: Callable[[str], Users]
    compilers: Sequence[Solc]
    versions: Mapping[str, str]
    secrets: Sequence[str] = ()  # beyond those in .env


class Tool(Protocol):
    def find_root(self, given: Path | None) -> Path: ...

    def open_project(
        self, root: Path, paths: Sequence[Path], settings: Settings, scratch: Path
    ) -> OpenProject:
        """Take a snapshot into `scratch`. With no `paths`, the targets are the project's own sources."""
