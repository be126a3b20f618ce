"""What the `mutate` command needs from a test tool's package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from core.campaign.protocol import Runner
from core.mutation.equivalence import Users
from core.mutation.generation import Target
from core.solidity.solc import Solc


@dataclass(frozen=True)
class OpenProject:
    targets: Sequence[Target]
    runner: Runner
    users_of: Callable[[str], Users]
    compilers: Sequence[Solc]
    versions: Mapping[str, str]
    redact: Callable[[str], str]


class Tool(Protocol):
    def find_root(self, given: Path | None) -> Path: ...

    def open_project(
        self, root: Path, paths: Sequence[Path], tool_arguments: Sequence[str], scratch: Path
    ) -> OpenProject:
        """Take a snapshot into `scratch`. With no `paths`, the targets are the project's own sources."""
