"""A mutant as changed lines."""

from difflib import unified_diff
from textwrap import dedent

from core.mutation.mutant import Mutant


def changed_lines(mutant: Mutant) -> list[str]:
    """The lines that differ, each after `-` or `+`, without the indent that they share."""
    lines = mutant.source.whole_lines(mutant.span)
    before, after = mutant.source[lines], mutant.source.edited(mutant.edits, lines)
    diff = list(unified_diff(before.split("\n"), after.split("\n"), lineterm="", n=1))[2:]
    rows = [row if not row.startswith("@@") else " " for row in diff[1:]]
    texts = dedent("\n".join(row[1:] for row in rows)).split("\n")
    return [f"{row[0]} {text}".rstrip() for row, text in zip(rows, texts, strict=True)]
