"""Operators that change a value."""

import re
from collections.abc import Iterator

from core.mutation.infection import HarmlessIf
from core.mutation.operators import comparisons, equivalents, syntax, watches
from core.mutation.operators.base import Change, operator, replace, unchanged
from core.mutation.operators.expressions import NEUTRAL, plain_values
from core.solidity.ast import Node
from core.solidity.effects import is_inert
from core.solidity.source import Edit

# `x < 6` is `x <= 5`: by operator, and by the step of the literal on its right.
_SAME_AS_STEP = {("<", 1): "<=", ("<=", -1): "<", (">", -1): ">=", (">=", 1): ">"}


def neighbours(text: str, value: int) -> dict[str, int]:
    """The numbers beside a literal, written as it is, each with its step."""
    steps = (step for step in (1, -1) if 0 <= value + step < 2**256)
    if text.startswith("0x"):
        return {f"0x{value + step:0{len(text.replace('_', '')) - 2}x}": step for step in steps}
    return {str(value + step): step for step in steps}


def _off_by_one(value: Node) -> Iterator[Change]:
    operand = value.text if syntax.rank(value) >= syntax.ADDITIVE else f"({value.text})"
    for symbol in "+" if value.constant == 0 else "+-":
        text = syntax.in_place_of(value, f"{operand} {symbol} 1", syntax.ADDITIVE)
        yield replace(value, text).harmless(watches.same_comparison(value, text))


def _changed(value: Node, type_name: str) -> Iterator[Change]:
    if value.kind == "Literal":
        yield from _changed_literal(value)
    elif type_name == "bool":
        yield replace(value, syntax.negated(value), comparisons.opposite(value))
    elif re.fullmatch(r"u?int\d+", type_name):
        yield from _off_by_one(value)


def _changed_literal(node: Node) -> Iterator[Change]:
    if node.type == "bool":
        yield replace(node, "false" if node.text == "true" else "true")
    elif node.type.startswith("int_const") and node.constant is not None:
        if not re.fullmatch(r"\d+|0x\w+", node.text):
            yield from _off_by_one(node)  # `1 days + 1` says more than `86401`
            return
        for text, step in neighbours(node.text, int(node.constant)).items():
            rule = _compares_alike(node, step) or watches.same_comparison(node, text)
            yield replace(node, text, _same_as_step(node, step)).harmless(rule)


def _compares_alike(operand: Node, step: int) -> HarmlessIf | None:
    """For moving one side of a comparison by a step."""
    comparison = operand.parent
    if not (comparison and watches.is_comparison(comparison)):
        return None
    shift, compare = step if operand.role == "leftExpression" else -step, watches.COMPARE[comparison.operator]
    return watches.same_answer(comparison, lambda difference: compare(difference + shift, 0))


def _same_as_step(node: Node, step: int) -> Change | None:
    parent = node.parent
    if not parent or node.role != "rightExpression" or node.constant is None:
        return None
    if symbol := _SAME_AS_STEP.get((parent.operator, step)):
        is_same = equivalents.is_equivalent(parent, symbol)
        return unchanged(parent) if is_same else replace(parent, syntax.binary(parent, symbol))
    is_neutral = NEUTRAL.get(parent.operator) == node.constant + step
    return replace(parent, parent["leftExpression"].text) if is_neutral else None


@operator("literal-mutation", "Literal", example=("x * 100", "x * 101"))
def literal(node: Node) -> Iterator[Change]:
    """Makes a number one larger or smaller, or flips a boolean."""
    variable = node.enclosing("VariableDeclaration")
    # An array's length is part of its type, and a constant is mutated as a whole.
    is_in_type = node.enclosing("ArrayTypeName") or (node.parent_kind == "IndexAccess" and _names_type(node))
    if not (is_in_type or (variable and variable.raw["constant"]) or node.role == "baseSlotExpression"):
        event = node.enclosing("EmitStatement")
        only_logs = event is not None and is_inert(event)
        yield from (change.only_logging(only_logs) for change in _changed_literal(node))


def _names_type(index: Node) -> bool:
    return bool(index.parent and index.parent.type.startswith("type("))


@operator(
    "constant-mutation", "VariableDeclaration", example=("uint constant FEE = 30;", "uint constant FEE = 31;")
)
def constant(node: Node) -> Iterator[Change]:
    """Makes a constant one larger or smaller."""
    if node.raw["constant"]:
        yield from _changed(node["value"], node.type)


@operator(
    "initialiser-mutation",
    "VariableDeclarationStatement",
    "VariableDeclaration",
    example=("uint n = a.length;", "uint n = a.length - 1;"),
)
def initialiser(node: Node) -> Iterator[Change]:
    """Makes a variable start one larger or smaller, or negated."""
    if node.kind == "VariableDeclaration":
        if node.child("value") and not node.raw["constant"]:
            yield from _changed(node["value"], node.type)
    elif node.child("initialValue") and len(node.raw["declarations"]) == 1:
        yield from _changed(node["initialValue"], node.children("declarations")[0].type)


def _blank_values(value: Node, type_name: str) -> Iterator[Change]:
    if type_name == "address":
        yield replace(value, "address(0)").harmless(watches.is_already(value, 0))
    yield from (change for change, number in plain_values(value, type_name) if not number)


@operator("return-value-mutation", "Return", example=("return x;", "return 0;"))
def return_value(node: Node) -> Iterator[Change]:
    """Returns zero, `true` or `false` instead."""
    value, function = node.child("expression"), node.enclosing("FunctionDefinition")
    if value and function:
        types = [parameter.type for parameter in function["returnParameters"].children("parameters")]
        values = value.children("components") if len(types) > 1 else [value]
        for part, type_name in zip(values, types, strict=False):
            yield from _blank_values(part, type_name)


@operator("event-argument-mutation", "EmitStatement", example=("emit Paid(to, x);", "emit Paid(to, 0);"))
def event_argument(node: Node) -> Iterator[Change]:
    """Logs zero in place of an event's argument, or the opposite of a flag."""
    for argument in node["eventCall"].children("arguments"):
        type_name = "uint256" if argument.constant is not None else argument.type
        changes = _changed(argument, "bool") if type_name == "bool" else _blank_values(argument, type_name)
        yield from (change.only_logging(is_inert(argument)) for change in changes)


@operator("tx-origin-mutation", "MemberAccess", example=("msg.sender", "tx.origin"))
def tx_origin(node: Node) -> Iterator[Change]:
    """Replaces `msg.sender` with `tx.origin`."""
    if node.name == "sender" and node["expression"].type == "msg":
        is_logged = node.role == "arguments" and bool(node.parent and node.parent.is_call_of("event"))
        rule = watches.is_equal(node, "tx.origin", node.located_type)
        yield Change(((node, Edit(node.span, "tx.origin")),), only_logs=is_logged, harmless_if=rule)
