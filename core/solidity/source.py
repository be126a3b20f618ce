"""Source text as solc sees it: offsets count bytes, while people count lines and characters."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from core.support.errors import UnderstudyError

COMMENT = rb"//[^\r\n]*|/\*.*?\*/"
STRING = rb'"(?:\\.|[^"\\\n])*"' + rb"|'(?:\\.|[^'\\\n])*'"
_COMMENT_OR_STRING = re.compile(COMMENT + b"|" + STRING, re.DOTALL)
_BRACE = re.compile(rb"[{}]")
_TOKEN = re.compile(rb"(?:" + COMMENT + rb")|(" + STRING + rb"|\w+|\+\+|--|\S)", re.DOTALL)


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


class Edit(NamedTuple):
    span: Span
    text: str


class Position(NamedTuple):
    line: int
    column: int


@dataclass(frozen=True)
class Source:
    path: str
    text: str
    saved: str = field(default="", compare=False)  # the file as it is on disk, if that differs

    @classmethod
    def read(cls, file: Path, path: str) -> Source:
        """Like forge, this turns CRLF into LF."""
        try:
            saved = file.read_bytes().decode()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise UnderstudyError(f"{path}:{line}: not UTF-8", "Save the file as UTF-8.") from error
        text = saved.removeprefix("\ufeff").replace("\r\n", "\n")
        return cls(path, text, saved if saved != text else "")

    @cached_property
    def data(self) -> bytes:
        return self.text.encode()

    @cached_property
    def code(self) -> bytes:
        """The bytes with comments and strings blanked, for finding punctuation."""
        return _COMMENT_OR_STRING.sub(lambda found: b" " * len(found[0]), self.data)

    @cached_property
    def names(self) -> Counter[str]:
        """How often each name stands in the code."""
        return Counter(re.findall(r"[\w$]+", self.code.decode(errors="replace")))

    @property
    def assembly_blocks(self) -> Iterator[Span]:
        for keyword in re.finditer(rb"(?<![\w$])assembly(?![\w$])", self.code):
            depth = 0
            for brace in _BRACE.finditer(self.code, keyword.end()):
                depth += 1 if brace[0] == b"{" else -1
                if not depth:
                    yield Span(keyword.start(), brace.end())
                    break

    @cached_property
    def _literals(self) -> list[tuple[int, int]]:
        return [found.span() for found in _COMMENT_OR_STRING.finditer(self.data)]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(b"\n", self.data))]

    @property
    def span(self) -> Span:
        return Span(0, len(self.data))

    def __getitem__(self, span: Span) -> str:
        return self.data[span.start : span.end].decode()

    def edited(self, edits: Iterable[Edit], within: Span | None = None) -> str:
        """The text of `within`, or of the whole file, with edits that do not overlap applied."""
        cursor, end = within or self.span
        pieces = []
        for edit in sorted(edits):
            pieces += [self[Span(cursor, edit.span.start)], edit.text]
            cursor = edit.span.end
        return "".join(pieces) + self[Span(cursor, end)]

    def position(self, offset: int) -> Position:
        """Line and character column, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return Position(line, len(self[Span(self._line_starts[line - 1], offset)]) + 1)

    def offset(self, line: int, column: int) -> int:
        start = self._line_starts[line - 1]
        return start + len(self[self.whole_lines(Span(start, start))][: column - 1].encode())

    def literal_around(self, offset: int) -> int | None:
        """Where the comment or string starts that the offset lies inside, if any."""
        before = bisect_right(self._literals, (offset - 1, len(self.data))) - 1
        return self._literals[before][0] if before >= 0 and offset < self._literals[before][1] else None

    def whole_lines(self, span: Span) -> Span:
        end = self.data.find(b"\n", span.end)
        return Span(self.data.rfind(b"\n", 0, span.start) + 1, len(self.data) if end < 0 else end)


def tokens(text: str) -> bytes:
    """The text without its layout and comments."""
    return b" ".join(filter(None, _TOKEN.findall(text.encode())))
