"""The places in a switched build's files that depend on the switch: its marker, and pinned hashes."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from core.campaign.sandbox.pins import Pin, creation_code, init_code_hash, respell
from core.campaign.sandbox.sandbox import Sandbox
from core.mutation.schemata import switch


class Markers:
    """Starts by giving the pins the hashes of the switched code, with the switch off."""

    def __init__(self, sandbox: Sandbox, files: Iterable[Path], pins: Sequence[Pin]) -> None:
        """`files` are the sandbox's own copies of what was built."""
        pins = [pin for pin in pins if pin.can_follow]
        self._codes = {pin.digits: creation_code(sandbox.at(pin.contract.artifact)) for pin in pins}
        self._off = self._hashes(switch.OFF)
        data = {sandbox.at(file).resolve() for pin in pins for file in pin.files if file.suffix != ".sol"}
        regular = {file for file in (*files, *data) if file.is_file() and not file.is_symlink()}
        if pins:
            respell(sandbox, (sandbox.real(file) for file in regular), self._off)
        pattern = re.compile("|".join([switch.MARKER, *self._off.values()]).encode())
        self._places: dict[Path, list[tuple[int, bytes]]] = {}
        for file in regular:
            if places := [(found.start(), found[0]) for found in pattern.finditer(file.read_bytes())]:
                self._places[file] = places
        self.files = frozenset(self._places)

    def set_to(self, position: int) -> None:
        replacements = self._replacements(position)
        for file, places in self._places.items():
            with file.open("r+b", buffering=0) as artifact:
                for offset, when_off in places:
                    os.pwrite(artifact.fileno(), replacements[when_off], offset)

    def applied(self, position: int, text: bytes) -> bytes:
        """A text from one of the files with the switch off, as it is in another position."""
        for when_off, digits in self._replacements(position).items():
            text = text.replace(when_off, digits)
        return text

    def _replacements(self, position: int) -> dict[bytes, bytes]:
        hashes = {self._off[pin].encode(): digits.encode() for pin, digits in self._hashes(position).items()}
        marker = switch.MARKER.encode()
        return hashes | {marker: switch.set_to(position, marker)}

    def _hashes(self, position: int) -> dict[str, str]:
        """What each pinned hash becomes."""
        codes = {pin: switch.set_to(position, code.encode()).decode() for pin, code in self._codes.items()}
        hashes = {pin: pin for pin in codes}
        # A pinned contract may hold another's pin, so each can take a round.
        for _ in codes:
            for pin, code in codes.items():
                for old, new in hashes.items():
                    code = code.replace(old, new)
                hashes[pin] = init_code_hash(code)
        return hashes
