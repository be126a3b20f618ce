"""A node that `--network` names, which every run has to share."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from integrations.hardhat.project import HardhatProject
from integrations.hardhat.request import Request


class ExternalNode:
    def __init__(self, project: HardhatProject) -> None:
        self._project = project
        self._in_use = threading.Lock()

    @contextmanager
    def turn(self, request: Request) -> Iterator[None]:
        """Runs take turns, and each leaves the chain as it found it, if the node can take snapshots."""
        if not (self._project.uses_external_node and request.files):
            yield
            return
        # A process of its own, because the one that runs the tests may hang.
        with self._in_use, closing(self._project.start(self._project.plain)) as keeper:
            snapshot = keeper.ask("snapshot")["id"]
            try:
                yield
            finally:
                if snapshot is not None:
                    keeper.ask("revert", id=snapshot)
