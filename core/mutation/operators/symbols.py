"""Operators on the symbols that Gambit leaves alone."""

from collections.abc import Iterator

from core.mutation.operators import syntax, watches
from core.mutation.operators.base import Change, operator, replace
from core.mutation.operators.expressions import NEUTRAL, with_symbol
from core.mutation.schemata.notes import Fact
from core.solidity.ast import Node

_BITWISE = {"&": "| ^", "|": "& ^", "^": "& |", "<<": ">>", ">>": "<<"}
_COMPOUND = {
    "+=": "-= =",
    "-=": "+= =",
    "*=": "/= =",
    "/=": "*=",
    "%=": "/=",
    "&=": "|= =",
    "|=": "&= =",
    "^=": "|= =",
    "<<=": ">>=",
    ">>=": "<<=",
}
_HARMLESS_WITH = {
    ("+=", "-="): Fact.RIGHT_IS_ZERO,
    ("-=", "+="): Fact.RIGHT_IS_ZERO,
    ("+=", "="): Fact.LEFT_IS_ZERO,
    ("-=", "="): Fact.LEFT_IS_ZERO | Fact.RIGHT_IS_ZERO,
}


@operator("compound-assignment-mutation", "Assignment", example=("x += y", "x = y"))
def compound_assignment(node: Node) -> Iterator[Change]:
    """Changes a compound assignment to its opposite, or to a plain one."""
    target, value = node["leftHandSide"], node["rightHandSide"]
    for symbol in _COMPOUND.get(node.operator, "").split():
        both_do_nothing = NEUTRAL.get(node.operator[:-1], "") == NEUTRAL.get(symbol[:-1]) == value.constant
        if not both_do_nothing:
            text = target.text + syntax.with_operator(node, target, value, symbol) + value.text
            facts = _HARMLESS_WITH.get((node.operator, symbol))
            yield replace(node, text).harmless(watches.arithmetic_has(node, facts) if facts else None)


@operator("bitwise-mutation", "BinaryOperation", "UnaryOperation", example=("x & y", "x | y"))
def bitwise(node: Node) -> Iterator[Change]:
    """Changes a bitwise or shift operator, or drops a `~`."""
    if node.operator == "~":
        yield replace(node, node["subExpression"].text)
    yield from (with_symbol(node, symbol) for symbol in _BITWISE.get(node.operator, "").split())


@operator("negation-mutation", "UnaryOperation", example=("!paused", "paused"))
def negation(node: Node) -> Iterator[Change]:
    """Drops a `!` or a minus sign."""
    if node.operator in ("!", "-"):
        yield replace(node, node["subExpression"].text)
