"""`// understudy: ignore` comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.mutation import operators
from core.mutation.mutant import Mutant
from core.solidity.source import Source, Span
from core.support.errors import UnderstudyError

_COMMENT = re.compile(rb"//[ \t]*understudy:(.*)")
_DIRECTIVE = re.compile(
    r"\s*ignore(?:-(?P<edge>start|end))?(?:\[(?P<operators>[^\]]*)\])?(?:[:\s]\s*(?P<reason>.*))?"
)
_HINT = "Write `// understudy: ignore`, `ignore-start` or `ignore-end`, then any `[operators]` and a reason."


@dataclass(frozen=True)
class Rule:
    """What one `understudy: ignore` comment covers."""

    span: Span
    operators: frozenset[str]  # none for all
    reason: str

    def covers(self, mutant: Mutant) -> bool:
        is_inside = self.span.start <= mutant.span.start <= self.span.end
        return is_inside and (not self.operators or mutant.operator in self.operators)


def rules_in(source: Source) -> Iterator[Rule]:
    open_blocks: list[Rule] = []
    for comment in _COMMENT.finditer(source.data):
        if source.literal_around(comment.start()) is not None:
            continue
        where = f"{source.path}:{source.position(comment.start()).line}"
        if not (directive := _DIRECTIVE.fullmatch(comment[1].decode())):
            raise UnderstudyError(f"{where}: cannot read this comment", _HINT)
        named = operators.named((directive["operators"] or "").replace(",", " ").split(), where)
        reason = (directive["reason"] or "").strip() or f"Ignored by the comment at {where}"
        rule = Rule(_line_of(source, Span(*comment.span())), frozenset(op.name for op in named), reason)
        if directive["edge"] == "start":
            open_blocks.append(Rule(Span(*comment.span()), rule.operators, reason))
        elif directive["edge"] is None:
            yield rule
        elif open_blocks:
            block = open_blocks.pop()
            yield Rule(Span(block.span.start, comment.start()), block.operators, block.reason)
        else:
            raise UnderstudyError(f"{where}: ignore-end has no ignore-start", "Add one, or remove this.")
    for block in open_blocks:
        line = source.position(block.span.start).line
        raise UnderstudyError(
            f"{source.path}:{line}: ignore-start has no ignore-end", "Add one where the block ends."
        )


def _line_of(source: Source, comment: Span) -> Span:
    """The comment's own line if it follows code, or else the next line with code."""
    own = source.whole_lines(comment)
    code = re.compile(rb"\S").search(source.code, own.start)
    return source.whole_lines(Span(code.start(), code.start())) if code else own
