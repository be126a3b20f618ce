"""Gambit's operators on expressions."""

import operator as arithmetic
import re
from collections.abc import Callable, Iterator
from fractions import Fraction

from core.mutation.infection import HarmlessIf
from core.mutation.operators import comparisons, equivalents, syntax, watches
from core.mutation.operators.base import Change, operator, replace, unchanged
from core.mutation.operators.statements import deletion, fixed
from core.mutation.schemata.notes import Fact
from core.solidity.ast import Node
from core.solidity.effects import changes_nothing, is_inert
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
# Operands with which several operators give one result. Not `**`, whose result may have another type.
_SAME_RESULT = {
    Fact.RIGHT_IS_ZERO: "+ -",
    Fact.RIGHT_IS_ONE: "* /",
    Fact.LEFT_IS_ZERO | Fact.RIGHT_IS_NOT_ZERO: "* / %",
    Fact.LEFT_IS_ZERO | Fact.RIGHT_IS_ZERO: "+ - *",
}
_SYMMETRIC = re.compile(
    r"_?(?:min|max|average|(?:try|safe|unsafe|raw)?(?:add|mul)(?:mod)?"
    r"|(?:(?:full)?mulDiv|mulWad|(?:w|wad|ray)Mul)(?:Rounding)?(?:Up|Down)?)",
    re.IGNORECASE,
)
_MAX_LITERAL_BITS = 4096  # solc refuses larger intermediate values


@operator("binary-op-mutation", "BinaryOperation", example=("x + y", "x * y"))
def binary_op(node: Node) -> Iterator[Change]:
    """Changes an arithmetic, comparison or logical operator."""
    left, right = node["leftExpression"], node["rightExpression"]
    is_user_defined = bool(node.raw.get("function"))
    if node.operator in ("&&", "||"):
        # With both sides true, `||` agrees with `&&` but skips its right side; and likewise with both false.
        other, agreeing = ("||", 1) if node.operator == "&&" else ("&&", 0)
        yield replace(node, syntax.binary(node, other)).harmless(watches.is_already(node, agreeing))
    elif node.operator in comparisons.TRUE_WHEN:
        # Nobody slips from == to < on addresses, hashes or flags, and few tests could tell.
        is_ordered = left.is_integer or node.operator in comparisons.MIRROR
        for symbol in comparisons.TRUE_WHEN if is_ordered else ("==", "!="):
            is_same = equivalents.is_equivalent(node, symbol)
            text = syntax.binary(node, symbol)
            change = replace(node, text, unchanged(node) if is_same else comparisons.plainest(node, symbol))
            rule = _same_by_user(node, symbol) if is_user_defined else _compares_alike(node, symbol)
            yield change.harmless(rule).doubted(equivalents.doubt_of(node, symbol))
    elif is_user_defined or (left.is_integer and right.is_integer):
        for symbol in _ARITHMETIC:
            if _may_compile(left, symbol, right) and not (is_user_defined and symbol == "**"):
                change = with_symbol(node, symbol)
                if is_user_defined:
                    yield change.harmless(_same_by_user(node, symbol))
                elif node.constant is not None:
                    yield change.harmless(watches.same_comparison(node, change.edits[0].text))
                else:
                    yield change.harmless(watches.arithmetic_has(node, *_agreeing(node.operator, symbol)))


def _same_by_user(node: Node, symbol: str) -> HarmlessIf | None:
    """For a user-defined operator. Each of these watches takes stack, so only its nearest mutant gets one."""
    is_nearest = {node.operator, symbol} in ({"+", "-"}, {"*", "/"}, *equivalents.TIES)
    return watches.same_value(node, syntax.binary(node, symbol)) if is_nearest else None


def _agreeing(*symbols: str) -> Iterator[Fact]:
    return (facts for facts, alike in _SAME_RESULT.items() if set(symbols) <= set(alike.split()))


def _compares_alike(node: Node, symbol: str) -> HarmlessIf | None:
    return watches.same_answer(node, lambda difference: watches.COMPARE[symbol](difference, 0))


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
        yield Change(change.parts, deletion(node), harmless_if=change.harmless_if) if does_nothing else change


def plain_values(value: Node, type_name: str) -> Iterator[tuple[Change, int | None]]:
    """The simplest values of a type in place of `value`, each with its number if it is one."""
    if type_name == "bool":
        yield from ((change, None) for change in fixed(value))
    for pattern, number in (r"u?int\d+|bytes\d+", 0), (r"u?int\d+", 1), (r"int\d+", -1):
        if re.fullmatch(pattern, type_name) and value.constant != number:
            text = str(number) if number >= 0 else f"({number})"
            yield (
                replace(value, text, replace(value, str(number))).harmless(watches.is_already(value, number)),
                number,
            )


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
    if _first_two_commute(node):
        arguments = arguments[1:]
    for index, first in enumerate(arguments):
        second = next((a for a in arguments[index + 1 :] if _interchangeable(first, a)), None)
        if second:
            edits = Edit(first.span, second.text), Edit(second.span, first.text)
            swap = Edit(node.span, node.source.edited(edits, node.span))
            change = Change(((node, swap),), only_logs=node.is_call_of("event") and is_inert(node))
            # The arguments between the two must not change either.
            is_fixed = all(map(changes_nothing, node.children("arguments")))
            yield change.harmless(watches.are_equal(first, second) if is_fixed else None)


def _first_two_commute(call: Node) -> bool:
    """A function from another file has no body here, so its name has to tell."""
    callee = call["expression"]
    is_free_standing = "_pure$" in callee.type_identifier and not callee.is_attached
    return is_free_standing and not call.raw["names"] and bool(_SYMMETRIC.fullmatch(callee.name))


def _fits(value: Node, place: Node) -> bool:
    return value.type == place.type or (value.constant is not None and place.is_integer)


def _interchangeable(first: Node, second: Node) -> bool:
    return _fits(first, second) or _fits(second, first)


@operator("swap-arguments-operator-mutation", "BinaryOperation", example=("a - b", "b - a"))
def swap_operands(node: Node) -> Iterator[Change]:
    """Swaps the operands of an operator that does not commute."""
    if node.operator in comparisons.MIRROR:
        mirrored = comparisons.plainest(node, comparisons.MIRROR[node.operator])
        # They are also evaluated in the other order, which shows unless one is only a plain read.
        is_any_order = changes_nothing(node) and any(
            watches.is_plain_read(node[side]) for side in ("leftExpression", "rightExpression")
        )
        rule = _compares_alike(node, comparisons.MIRROR[node.operator]) if is_any_order else None
        yield replace(node, syntax.binary(node, node.operator, swapped=True), mirrored).harmless(rule)
    elif node.operator in ("-", "/", "%", "**", "<<", ">>"):
        text = syntax.binary(node, node.operator, swapped=True)
        yield replace(node, text).harmless(watches.same_comparison(node, text))


@operator("elim-delegate-mutation", "MemberAccess", example=("to.delegatecall(data)", "to.call(data)"))
def elim_delegate(node: Node) -> Iterator[Change]:
    """Replaces `delegatecall` with `call`."""
    if node.name == "delegatecall":
        yield replace(node, node.text.removesuffix("delegatecall") + "call")
