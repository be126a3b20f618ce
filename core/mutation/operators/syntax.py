"""Writes expressions with the parentheses that keep their shape."""

from core.solidity.ast import Node
from core.solidity.source import Span

_LEVELS = ["||", "&&", "== !=", "< > <= >=", "|", "^", "&", "<< >>", "+ -", "* / %", "**"]
_BINARY = {symbol: rank for rank, level in enumerate(_LEVELS, 1) for symbol in level.split()}
_LOOSEST, _PREFIX, _TIGHTEST = 0, 20, 21
ADDITIVE = _BINARY["+"]


def rank(node: Node) -> int:
    """How tightly an expression holds together."""
    if node.kind == "BinaryOperation":
        return _BINARY[node.operator]
    if node.kind == "UnaryOperation":
        return _PREFIX
    return _LOOSEST if node.kind in ("Assignment", "Conditional") else _TIGHTEST


def in_place_of(node: Node, text: str, text_rank: int) -> str:
    """Text that can stand where the node stands."""
    parent = node.parent
    if parent is None:
        return text
    if parent.kind == "BinaryOperation":
        return _operand(text, text_rank, parent.operator, is_left=node.role == "leftExpression")
    if parent.kind == "Conditional" and node.role == "condition":
        return f"({text})" if text_rank == _LOOSEST else text
    is_base = node.role in ("expression", "baseExpression") and "typeDescriptions" in parent.raw
    return f"({text})" if text_rank < _TIGHTEST and (is_base or parent.kind == "UnaryOperation") else text


def binary(node: Node, symbol: str, *, swapped: bool = False) -> str:
    """The binary operation with another operator or order, in its own layout."""
    left, right = node["leftExpression"], node["rightExpression"]
    middle = with_operator(node, left, right, symbol)
    if swapped:
        left, right = right, left
    text = (
        _operand(left.text, rank(left), symbol, is_left=True)
        + middle
        # `a-b` swapped with a negative operand must not become a decrement.
        + (" " if middle[-1] == right.text[0] else "")
        + _operand(right.text, rank(right), symbol, is_left=False)
    )
    return in_place_of(node, text, _BINARY[symbol])


def chained(first: Node, symbol: str, second: Node, then: str, third: Node) -> str:
    """Two operations of one rank, from left to right."""
    rest = ((symbol, second), (then, third))
    return _operand(first.text, rank(first), symbol, is_left=True) + "".join(
        f" {between} {_operand(node.text, rank(node), between, is_left=False)}" for between, node in rest
    )


def with_operator(node: Node, left: Node, right: Node, symbol: str) -> str:
    """The text between two operands, comments and all, with the operator replaced."""
    source = node.source
    start = source.code.index(node.operator.encode(), left.span.end)
    return (
        source[Span(left.span.end, start)]
        + symbol
        + source[Span(start + len(node.operator), right.span.start)]
    )


def negated(node: Node) -> str:
    return f"!{node.text}" if rank(node) == _TIGHTEST else f"!({node.text})"


def _operand(text: str, text_rank: int, symbol: str, *, is_left: bool) -> str:
    # `**` grouped to the left before Solidity 0.8 and to the right since, so never rely on either.
    groups_itself = is_left and symbol != "**"
    is_safe = text_rank > _BINARY[symbol] or (text_rank == _BINARY[symbol] and groups_itself)
    return text if is_safe else f"({text})"
