"""The comment that says what was mutated, on the line above the mutation."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from core.mutation import operators
from core.mutation.mutant import Mutant
from core.mutation.validation import rejected
from core.solidity.solc import Compilation
from core.solidity.source import Edit, Source, Span

_TITLES = {operator.name: operator.title for operator in operators.ALL}
_DOC, _PLAIN = "///", "//"


def comments(compilation: Compilation, mutants: Sequence[Mutant]) -> dict[Mutant, Edit]:
    """For mutants of one file: `///` wherever solc takes a doc comment, and `//` elsewhere."""
    source = mutants[0].source
    docs = {mutant: _comment(mutant, _DOC) for mutant in mutants}
    refused_at = _refused(compilation, source, {edit.span: edit for edit in docs.values()})
    refused = {mutant for mutant, edit in docs.items() if edit.span in refused_at}
    # Moving statements can put another kind of statement under the comment.
    moved = [mutant for mutant in mutants if mutant.operator == operators.hazards.late_state_write.name]
    texts = [source.edited([docs[mutant], *mutant.edits]) for mutant in moved]
    refused.update(moved[index] for index in rejected(compilation.check, source, texts))
    return docs | {mutant: _comment(mutant, _PLAIN) for mutant in refused}


def _comment(mutant: Mutant, slashes: str) -> Edit:
    source, at = mutant.source, Span(mutant.span.start, mutant.span.start)
    line = source[source.whole_lines(at)]
    start = source.whole_lines(at).start
    while (opening := source.literal_around(start)) is not None:
        start = source.whole_lines(Span(opening, opening)).start
    indent = line[: len(line) - len(line.lstrip())]
    # solc also ends a comment at these.
    text = re.sub("[\r\v\f\x85\u2028\u2029]", " ", line.strip())
    return Edit(Span(start, start), f"{indent}{slashes} {_TITLES[mutant.operator]} of: {text}\n")


def _refused(compilation: Compilation, source: Source, docs: dict[Span, Edit]) -> set[Span]:
    """Try all the comments in one file, and take out those that errors point to until none is left."""
    tried = sorted(docs.values())
    while tried:
        commented = Source(source.path, source.edited(tried))
        errors = compilation.check([commented])
        if not errors:
            break
        starts, added = [], 0
        for edit in tried:
            starts.append(edit.span.start + added)
            added += len(edit.text.encode())
        at_fault = set()
        for error in errors:
            # An error is placed either on a doc comment, which ours may continue, or on what follows one.
            on_comment = commented.data.startswith((b"///", b"/**"), error.offset)
            line_start = commented.whole_lines(Span(error.offset, error.offset)).start
            index = bisect_left(starts, line_start) if on_comment else bisect_right(starts, error.offset) - 1
            at_fault.add(min(max(index, 0), len(tried) - 1))
        tried = [edit for index, edit in enumerate(tried) if index not in at_fault]
    return set(docs) - {edit.span for edit in tried}
