"""Gambit's operators on expressions."""

import operator as arithmetic
import re
from collections.abc import Callable, Iterator
from fractions import Fraction

from core.mutation.operators import comparisons, syntax
from core.mutation.operators.base import Change, operator, replace, unchanged
from core.mutation.operators.effects import is_inert
from core.mutation.operators.statements import deletion
from core.solidity.ast import Node
from core.solidity.source import Edit

_ARITHMETIC: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": arithmetic.add,
    "-": arithmetic.sub,
    "*": arithmetic.mul,
    "/": arithmetic.truediv,
    "%": lambda a, b: a - b * int(a / b),
    "**": lambda a, b: a ** int(b),
}
# The right operand with which an operator leaves its left one alone.
NEUTRAL = {"+": 0, "-": 0, "*": 1, "/": 1, "**": 1, "|": 0, "^": 0, "<<": 0, ">>": 0}
_MAX_LITERAL_BITS = 4096  # solc refuses larger intermediate values


@operator("binary-op-mutation", "BinaryOperation", example=("x + y", "x * y"))
def binary_op(node: Node) -> Iterator[Change]:
    """Changes an arithmetic, comparison or logical operator."""
    left, right = node["leftExpression"], node["rightExpression"]
    if node.operator in ("&&", "||"):
        yield replace(node, syntax.binary(node, "||" if node.operator == "&&" else "&&"))
    elif node.operator in comparisons.TRUE_WHEN:
        # Nobody slips from == to < on addresses, hashes or flags, and few tests could tell.
        is_ordered = left.is_integer or node.operator in comparisons.MIRROR
        for symbol in comparisons.TRUE_WHEN if is_ordered else ("==", "!="):
            yield replace(node, syntax.binary(node, symbol), comparisons.plainest(node, symbol))
    elif node.raw.get("function") or (left.is_integer and right.is_integer):
        for symbol in _ARITHMETIC:
            if _may_compile(left, symbol, right):
                yield with_symbol(node, symbol)


def with_symbol(node: Node, symbol: str) -> Change:
    same_as = _simplified(node, symbol)
    if same_as and same_as == _simplified(node, node.operator):
        return replace(node, syntax.binary(node, symbol), unchanged(node))
    return replace(node, syntax.binary(node, symbol), replace(node, same_as) if same_as else None)


def _may_compile(left: Node, symbol: str, right: Node) -> bool:
    if symbol in "/%":
        return right.constant != 0
    if symbol == "**" and right.constant is not None:
        bits = abs(left.constant).numerator.bit_length() - 1 if left.constant is not None else 0
        return right.constant >= 0 and bits * right.constant <= _MAX_LITERAL_BITS
    return symbol != "**" or not right.type.startswith("int")


def _simplified(node: Node, symbol: str) -> str | None:
    left, right = node["leftExpression"], node["rightExpression"]
    if left.constant is not None and right.constant is not None:
        return str(_ARITHMETIC[symbol](left.constant, right.constant)) if symbol in _ARITHMETIC else None
    return left.text if symbol in NEUTRAL and right.constant == NEUTRAL[symbol] else None


@operator("unary-operator-mutation", "UnaryOperation", example=("x++", "x--"))
def unary_op(node: Node) -> Iterator[Change]:
    """Changes a unary operator to `++`, `--` or `~`."""
    operand = node["subExpression"]
    if not node.raw["prefix"]:
        yield replace(node, operand.text + ("--" if node.operator == "++" else "++"))
        return
    if operand.is_integer and _is_variable(operand):
        for symbol in "++", "--":
            yield replace(node, symbol + operand.text)
    if operand.is_integer or re.fullmatch(r"bytes\d+", operand.type) or node.raw.get("function"):
        is_discarded = node.parent_kind == "ExpressionStatement" and is_inert(operand)
        yield replace(node, "~" + operand.text, deletion(node) if is_discarded else None)


def _is_variable(node: Node) -> bool:
    # solc leaves isLValue off identifiers.
    return bool(node.raw.get("isLValue", not (node.declaration and node.declaration.raw.get("constant"))))


@operator("assignment-mutation", "Assignment", example=("x = y", "x = 0"))
def assignment(node: Node) -> Iterator[Change]:
    """Assigns `0`, `1`, `-1`, `true` or `false` instead."""
    target, value = node["leftHandSide"], node["rightHandSide"]
    is_statement = node.parent_kind == "ExpressionStatement"
    for change, number in plain_values(value, target.type):
        does_nothing = is_statement and is_inert(target) and NEUTRAL.get(node.operator[:-1], "") == number
        yield Change(change.parts, deletion(node)) if does_nothing else change


def plain_values(value: Node, type_name: str) -> Iterator[tuple[Change, int | None]]:
    """The simplest values of a type in place of `value`, each with its number if it is one."""
    if type_name == "bool":
        yield from ((replace(value, text), None) for text in ("true", "false"))
    for pattern, number in (r"u?int\d+|bytes\d+", 0), (r"u?int\d+", 1), (r"int\d+", -1):
        if re.fullmatch(pattern, type_name) and value.constant != number:
            text = str(number) if number >= 0 else f"({number})"
            yield replace(value, text, replace(value, str(number))), number


@operator("function-call-mutation", "FunctionCall", example=("return foo(x, y)", "return y"))
def function_call(node: Node) -> Iterator[Change]:
    """Replaces a call with one of its arguments."""
    # Dropping a conversion changes nothing, and dropping an unused result deletes the statement.
    if node.raw["kind"] != "functionCall" or node.parent_kind in ("ExpressionStatement", "TryStatement"):
        return
    callee = node["expression"]
    receiver = [callee["expression"]] if callee.kind == "MemberAccess" else []
    for operand in receiver + node.children("arguments"):
        if _fits(operand, node):
            yield replace(node, syntax.in_place_of(node, operand.text, syntax.rank(operand)))


@operator("swap-arguments-function-mutation", "FunctionCall", example=("foo(a, b)", "foo(b, a)"))
def swap_arguments(node: Node) -> Iterator[Change]:
    """Swaps an argument with the next one of the same type."""
    arguments = node.children("arguments")
    if node.is_call_of("addmod") or node.is_call_of("mulmod"):
        arguments = arguments[1:]  # the first two commute
    for index, first in enumerate(arguments):
        second = next((a for a in arguments[index + 1 :] if _interchangeable(first, a)), None)
        if second:
            edits = Edit(first.span, second.text), Edit(second.span, first.text)
            swap = Edit(node.span, node.source.edited(edits, node.span))
            yield Change(((node, swap),), only_logs=node.is_call_of("event") and is_inert(node))


def _fits(value: Node, place: Node) -> bool:
    return value.type == place.type or (value.constant is not None and place.is_integer)


def _interchangeable(first: Node, second: Node) -> bool:
    return _fits(first, second) or _fits(second, first)


@operator("swap-arguments-operator-mutation", "BinaryOperation", example=("a - b", "b - a"))
def swap_operands(node: Node) -> Iterator[Change]:
    """Swaps the operands of an operator that does not commute."""
    if node.operator in comparisons.MIRROR:
        mirrored = comparisons.plainest(node, comparisons.MIRROR[node.operator])
        yield replace(node, syntax.binary(node, node.operator, swapped=True), mirrored)
    elif node.operator in ("-", "/", "%", "**", "<<", ">>"):
        yield replace(node, syntax.binary(node, node.operator, swapped=True))


@operator("elim-delegate-mutation", "MemberAccess", example=("to.delegatecall(data)", "to.call(data)"))
def elim_delegate(node: Node) -> Iterator[Change]:
    """Replaces `delegatecall` with `call`."""
    if node.name == "delegatecall":
        yield replace(node, node.text.removesuffix("delegatecall") + "call")
