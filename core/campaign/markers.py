"""The places in a build's files where the switch is set."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from core.mutation import switch


class Markers:
    def __init__(self, files: Iterable[Path]) -> None:
        self._offsets: dict[Path, list[int]] = {}
        for file in files:
            if file.is_file() and not file.is_symlink():
                found = re.finditer(switch.MARKER.encode(), file.read_bytes())
                if offsets := [marker.start() for marker in found]:
                    self._offsets[file] = offsets
        self.files = frozenset(self._offsets)

    def set_to(self, position: int) -> None:
        digits = switch.set_to(position, switch.MARKER.encode())
        for file, offsets in self._offsets.items():
            with file.open("r+b", buffering=0) as artifact:
                for offset in offsets:
                    os.pwrite(artifact.fileno(), digits, offset)
