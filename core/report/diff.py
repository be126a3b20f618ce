"""A mutant as changed lines."""

from difflib import SequenceMatcher
from textwrap import dedent

from core.mutation.mutant import Mutant

# Up to this many rows, the old text and then the new is easier to read than a matching of their lines.
_SHOWN_WHOLE = 4


def changed_lines(mutant: Mutant) -> list[str]:
    """Every line that the mutant spans, after `-`, `+` or a space, without the indent that they share."""
    lines = mutant.source.whole_lines(mutant.span)
    old, new = mutant.source[lines].split("\n"), mutant.source.edited(mutant.edits, lines).split("\n")
    rows = _replaced(old, new) if len(old) + len(new) <= _SHOWN_WHOLE else _matched(old, new)
    texts = dedent("\n".join(text for _, text in rows)).split("\n")
    return [f"{sign} {text}".rstrip() for (sign, _), text in zip(rows, texts, strict=True)]


def _replaced(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    return [("-", line) for line in old] + [("+", line) for line in new]


def _matched(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    rows = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        before, after = old[old_start:old_end], new[new_start:new_end]
        rows += [(" ", line) for line in before] if tag == "equal" else _replaced(before, after)
    return rows
