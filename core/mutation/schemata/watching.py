"""Writes a slot's original code with its watches in."""

from collections.abc import Mapping, Sequence

from core.mutation.infection import Blank, Piece, Watch
from core.solidity.source import Edit, Source, Span


def watched_text(source: Source, span: Span, numbers: Mapping[Watch, int], library: str) -> str:
    """`numbers` has the watches inside `span`."""

    def text(within: Span, watches: Sequence[Watch]) -> str:
        edits: list[Edit] = []
        for index, watch in enumerate(watches):
            if within.holds(watch.span) and not (edits and edits[-1].span.holds(watch.span)):
                filled = (fill(piece, watch, watches[index + 1 :]) for piece in watch.pieces)
                edits.append(Edit(watch.span, "".join(filled)))
        return source.edited(edits, within)

    def fill(piece: Piece, watch: Watch, inner: Sequence[Watch]) -> str:
        if isinstance(piece, Blank):
            return library if piece is Blank.LIBRARY else str(numbers[watch])
        return text(piece, inner) if isinstance(piece, Span) else piece

    # Of those on one expression, the one that takes it apart goes inside the ones that wrap it.
    return text(span, sorted(numbers, key=lambda watch: (watch.span.start, -watch.span.end, not watch.wraps)))
