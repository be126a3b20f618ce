"""Keeps the edits that a sync displaces."""

import re
from dataclasses import dataclass, field

from core.c.files import decode, encode
from core.stubs.read.outline import Chunk, outline, same_signature

HELPERS = "(helpers)"
_SAVED_MARK = "/* Edited stub code that a sync displaced (Understudy, format 1): {name} */\n"
_SAVED_START = re.compile(
    r"(?m)(?:^|(?<=\A\ufeff))/\* Edited stub code that a sync displaced "
    r"\(Understudy, format 1\): (\S+) \*/\r?\n"
)


@dataclass
class SavedEdits:
    """A stub's .saved file. An edit moves back into the stub when its function's signature returns."""

    text: str
    # Also holds the edits that were taken back. It is on disk until the stub holds them, in case of a crash.
    everything: str = ""
    saved: list[str] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.everything = self.text

    @property
    def is_foreign(self) -> bool:
        return bool(self.text.strip("\ufeff \r\n")) and not _SAVED_START.search(self.text)

    def put(self, name: str, code: str) -> None:
        block = f"{_SAVED_MARK.format(name=name)}{code}\n\n"
        block = block if self.text[-1:] in ("", "\n") else f"\n{block}"
        self.text += block
        self.everything += block
        self.saved.append(name)

    def take_helpers(self) -> str:
        """What was left of the stub when its source was deleted."""
        for mark in reversed([mark for mark in _SAVED_START.finditer(self.text) if mark[1] == HELPERS]):
            following = _SAVED_START.search(self.text, mark.end())
            end = following.start() if following else len(self.text)
            self.text, code = self.text[: mark.start()] + self.text[end:], self.text[mark.end() : end]
            self.restored.append(HELPERS)
            return code.removesuffix("\n\n")
        return ""

    def take(self, wanted: Chunk) -> str:
        for mark in reversed([mark for mark in _SAVED_START.finditer(self.text) if mark[1] == wanted.name]):
            rest = encode(self.text[mark.end() :])
            found = next(iter(outline(rest).chunks), None)
            if found and not found.start and same_signature(found, wanted):
                self.text = self.text[: mark.start()] + decode(rest[found.end :].lstrip())
                self.restored.append(wanted.name)
                return found.text
        return ""
