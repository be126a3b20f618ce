"""A mutant as changed lines."""

from difflib import unified_diff
from textwrap import dedent

from core.mutation.mutant import Mutant

_SHOWN_WHOLE = 4


def changed_lines(mutant: Mutant) -> list[str]:
    """The lines that differ, each after `-` or `+`, without the indent that they share."""
    lines = mutant.source.whole_lines(mutant.span)
    before, after = mutant.source[lines], mutant.source.edited(mutant.edits, lines)
    old, new = before.split("\n"), after.split("\n")
    rows = [f"-{line}" for line in old if line] + [f"+{line}" for line in new if line]
    if len(rows) > _SHOWN_WHOLE:
        rows = [" " if row.startswith("@@") else row for row in unified_diff(old, new, lineterm="", n=1)][3:]
    texts = dedent("\n".join(row[1:] for row in rows)).split("\n")
    return [f"{row[0]} {text}".rstrip() for row, text in zip(rows, texts, strict=True)]
