"""The places in a switched build's files that depend on the switch: its marker, and pinned hashes."""

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from core.campaign.sandbox.pins import Pin, creation_code, init_code_hash, respell
from core.campaign.sandbox.sandbox import Sandbox
from core.mutation.schemata import switch

Wanted = Collection[int] | None  # the numbers that make notes in a watching position; None for all


class Markers:
    """Starts by giving the pins the hashes of the switched code, with the switch off."""

    def __init__(self, sandbox: Sandbox, files: Iterable[Path], pins: Sequence[Pin]) -> None:
        """`files` are the sandbox's own copies of what was built."""
        pins = [pin for pin in pins if pin.can_follow]
        self._codes = {pin.digits: creation_code(sandbox.at(pin.contract.artifact)) for pin in pins}
        self._off = self._hashes({})
        data = {sandbox.at(file).resolve() for pin in pins for file in pin.files if file.suffix != ".sol"}
        regular = {file for file in (*files, *data) if file.is_file() and not file.is_symlink()}
        if pins:
            respell(sandbox, (sandbox.real(file) for file in regular), self._off)
        self._pattern = pattern = re.compile(
            "|".join([switch.MARKER, switch.WANTED_PATTERN, *self._off.values()]).encode()
        )
        self._places: dict[Path, list[tuple[int, bytes]]] = {}
        for file in regular:
            if places := [(found.start(), found[0]) for found in pattern.finditer(file.read_bytes())]:
                self._places[file] = places
        self.files = frozenset(self._places)
        found_words = {word for places in self._places.values() for _, word in places}
        self._wanted_words = [word for word in found_words if word.startswith(switch.WANTED_PREFIX.encode())]

    def set_to(self, position: int, wanted: Wanted = ()) -> None:
        replacements = self._replacements(position, wanted)
        for file, places in self._places.items():
            with file.open("r+b", buffering=0) as artifact:
                for offset, when_off in places:
                    os.pwrite(artifact.fileno(), replacements.get(when_off, when_off), offset)

    def applied(self, position: int, text: bytes, wanted: Wanted = ()) -> bytes:
        """A text from one of the files with the switch off, as it is in another position."""
        return _replaced(text, self._replacements(position, wanted))

    def changes(self, position: int, text: bytes, wanted: Wanted = ()) -> dict[int, bytes]:
        """The offsets at which `applied` would change the text, each with its new 64 digits."""
        new = self._replacements(position, wanted)
        found = ((match.start(), match[0]) for match in self._pattern.finditer(text))
        return {offset: new[old] for offset, old in found if new.get(old, old) != old}

    def _replacements(self, position: int, wanted: Wanted) -> dict[bytes, bytes]:
        settings = self._settings(position, wanted)
        hashes = self._hashes(settings)
        return settings | {self._off[pin].encode(): digits.encode() for pin, digits in hashes.items()}

    def _settings(self, position: int, wanted: Wanted) -> dict[bytes, bytes]:
        marker, is_watching = switch.MARKER.encode(), switch.WATCH <= position < switch.CANARY
        words = {word: switch.wanted_word(word, wanted) for word in self._wanted_words if is_watching}
        return words | {marker: switch.set_to(position, marker)}

    def _hashes(self, settings: Mapping[bytes, bytes]) -> dict[str, str]:
        """What each pinned hash becomes."""
        codes = {pin: _replaced(code.encode(), settings).decode() for pin, code in self._codes.items()}
        hashes = {pin: pin for pin in codes}
        # A pinned contract may hold another's pin, so each can take a round.
        for _ in codes:
            for pin, code in codes.items():
                for old, new in hashes.items():
                    code = code.replace(old, new)
                hashes[pin] = init_code_hash(code)
        return hashes


def _replaced(text: bytes, replacements: Mapping[bytes, bytes]) -> bytes:
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text
