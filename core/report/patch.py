"""Edits applied to a file as it was saved, whatever its line ends, and the patch that does the same."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from core.mutation.mutant import Mutant
from core.solidity.source import Edit, Source, Span

_CONTEXT = 3
_BOM = "\ufeff"


class Patched(NamedTuple):
    text: str
    hunks: str


class SavedFile:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._lines = _lines(source.saved or source.text)

    def patched(self, edits: Sequence[Edit]) -> Patched:
        """The result has no byte order mark, which solc refuses."""
        source, lines = self._source, self._lines
        span = source.whole_lines(Span(min(edits).span.start, max(edit.span.end for edit in edits)))
        first, last = (source.position(offset).line - 1 for offset in span)
        line_end = "\r\n" if lines[min(first, max(len(lines) - 2, 0))].endswith("\r\n") else "\n"
        ending = lines[last][len(lines[last].rstrip("\r\n")) :]
        changed = _lines(source.edited(edits, span).replace("\n", line_end) + ending)
        if lines[0].startswith(_BOM) and first:
            first, changed = 0, [lines[0].removeprefix(_BOM), *lines[1:first], *changed]
        text = "".join([*lines[:first], *changed, *lines[last + 1 :]])
        return Patched(text, _hunk(lines, first, last + 1, changed))


def git_patch(mutant: Mutant) -> str:
    path = mutant.source.path
    return f"--- a/{path}\t\n+++ b/{path}\t\n{SavedFile(mutant.source).patched(mutant.edits).hunks}"


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")  # not splitlines, which also cuts at form feeds
    return [f"{line}\n" for line in whole] + [rest] * bool(rest)


def _hunk(lines: Sequence[str], start: int, end: int, new: Sequence[str]) -> str:
    """Written directly: diffing the whole file for each of thousands of mutants would take seconds."""
    same = len(list(takewhile(bool, map(str.__eq__, lines[start:end], new, strict=False))))
    start, new = start + same, new[same:]
    before, old, after = (
        lines[max(0, start - _CONTEXT) : start],
        lines[start:end],
        lines[end : end + _CONTEXT],
    )
    number, context = start - len(before) + 1, len(before) + len(after)
    marked = (
        mark + line for mark, group in zip(" -+ ", (before, old, new, after), strict=True) for line in group
    )
    body = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in marked
    )
    return f"@@ -{number},{context + len(old)} +{number},{context + len(new)} @@\n{body}"
