"""Sets the switch in a built project's files. Pinned init-code hashes follow it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from core.campaign.sandbox.pins import Pin, creation_code, init_code_hash, respell
from core.campaign.sandbox.sandbox import Sandbox
from core.mutation.schemata import gates, switch
from core.mutation.schemata.switch import Setting

Replacements = Mapping[bytes, bytes]  # of words: 64 hex digits each


class Markers:
    """Starts by giving the pins the hashes of the switched code, with the switch off."""

    def __init__(self, sandbox: Sandbox, files: Iterable[Path], pins: Sequence[Pin]) -> None:
        """`files` are the sandbox's own copies of what was built."""
        pins = [pin for pin in pins if pin.can_follow and sandbox.at(pin.contract.artifact).is_file()]
        self._codes = {pin.digits: creation_code(sandbox.at(pin.contract.artifact)).encode() for pin in pins}
        self._off = _following({pin: code.decode() for pin, code in self._codes.items()})
        data = {sandbox.at(file).resolve() for pin in pins for file in pin.files if file.suffix != ".sol"}
        regular = {file for file in (*files, *data) if file.is_file() and not file.is_symlink()}
        if pins:
            respell(sandbox, (sandbox.real(file) for file in regular), self._off)
        patterns = switch.MARKER, switch.REVERSAL, switch.WANTED_PATTERN, gates.PATTERN, *self._off.values()
        self._pattern = re.compile("|".join(patterns).encode())
        self._offsets_in = lru_cache(maxsize=256)(self._find_offsets)
        self._places = {file: found for file in regular if (found := self._find_offsets(file.read_bytes()))}
        self.files = frozenset(self._places)
        words = {word for offsets in self._places.values() for word in offsets}
        self._wanted_words = [word for word in words if word.startswith(switch.WANTED_PREFIX.encode())]
        self._gates = gates.Gates(words)
        self._written: Replacements = {}

    def set_to(self, setting: Setting) -> None:
        undoing = {word: word for word in self._written}
        self._written = self._replacements(setting)
        for file, offsets in self._places.items():
            with file.open("r+b", buffering=0) as artifact:
                for offset, word in _changes(offsets, {**undoing, **self._written}).items():
                    os.pwrite(artifact.fileno(), word, offset)

    def applied(self, setting: Setting, text: bytes) -> bytes:
        """A text from one of the files with the switch off, as it is with another setting."""
        return self._replaced(text, self._replacements(setting))

    def changes(self, setting: Setting, text: bytes) -> dict[int, bytes]:
        """The offsets at which `applied` would change the text, each with its new word."""
        different = {old: new for old, new in self._replacements(setting).items() if new != old}
        return _changes(self._offsets_in(text), different)

    def _replacements(self, setting: Setting) -> Replacements:
        words = self._words(setting)
        hashes = _following({pin: self._replaced(code, words).decode() for pin, code in self._codes.items()})
        return words | {self._off[pin].encode(): digits.encode() for pin, digits in hashes.items()}

    def _words(self, setting: Setting) -> dict[bytes, bytes]:
        position, wanted, reversal = setting
        marker, is_watching = switch.MARKER.encode(), switch.WATCH <= position < switch.CANARY
        words = {word: switch.wanted_word(word, wanted) for word in self._wanted_words if is_watching}
        if reversal:
            words[switch.REVERSAL.encode()] = b"%064x" % reversal
        opened = self._gates.opened(
            wanted if is_watching else None if position == switch.PROBE else [position]
        )
        return words | opened | {marker: switch.set_to(position, marker)}

    def _replaced(self, text: bytes, replacements: Replacements) -> bytes:
        changed = bytearray(text)
        for offset, word in _changes(self._offsets_in(text), replacements).items():
            changed[offset : offset + len(word)] = word
        return bytes(changed)

    def _find_offsets(self, text: bytes) -> Mapping[bytes, Sequence[int]]:
        offsets = defaultdict(list)
        for found in self._pattern.finditer(text):
            offsets[found[0]].append(found.start())
        return offsets


def _following(codes: Mapping[str, str]) -> dict[str, str]:
    """What each pinned hash becomes, given its contract's code."""
    hashes = {pin: pin for pin in codes}
    # A pinned contract may hold another's pin, so each can take a round.
    for _ in codes:
        for pin, code in codes.items():
            for old, new in hashes.items():
                code = code.replace(old, new)
            hashes[pin] = init_code_hash(code)
    return hashes


def _changes(offsets: Mapping[bytes, Sequence[int]], replacements: Replacements) -> dict[int, bytes]:
    return {offset: new for old, new in replacements.items() for offset in offsets.get(old, ())}
