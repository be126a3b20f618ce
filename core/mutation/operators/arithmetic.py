"""Operators on how a protocol computes an amount."""

import re
from collections.abc import Iterator

from core.mutation.operators import syntax, watches
from core.mutation.operators.base import Change, operator, replace
from core.mutation.subject import Topic, code
from core.solidity.ast import Node
from core.solidity.source import Edit, Span

_OPPOSITE_MODES = (("Ceil", "Floor"), ("Expand", "Trunc"), ("Up", "Down"), ("UP", "DOWN"), ("CEIL", "FLOOR"))
_DIRECTION = re.compile(r"(?:Round(?:ing|ed)?)?(Up|Down|Ceil|Floor)$")
_ROUNDS = re.compile(r"[mM]ul|[dD]iv|[rR]ound|[sS]hares|[aA]ssets|[sS]cale|[sS]qrt")
_CHECKED_CAST = re.compile(r"_?(?:safe)?(?:to|castTo|cast)?(?:u?int)?\d+", re.IGNORECASE)
_INEXACT = "the division leaves a remainder"
_UP = ("Up", "RoundingUp", "RoundUp", "Ceil")


def opposite_mode(member: Node) -> str:
    """For a member of an enum of rounding modes; otherwise empty."""
    if member.kind != "MemberAccess" or not re.match(r"enum .*round", member.type, re.IGNORECASE):
        return ""
    pairs = (pair for modes in _OPPOSITE_MODES for pair in (modes, modes[::-1]))
    return next((member.name.replace(one, other) for one, other in pairs if member.name.endswith(one)), "")


@operator("rounding-mutation", "FunctionCall", example=("mulDivUp(a, b, c)", "mulDivDown(a, b, c)"))
def rounding(node: Node) -> Iterator[Change]:
    """Rounds the other way, by an argument such as `Rounding.Ceil` or by calling the function's sibling."""
    modes = [argument for argument in node.children("arguments") if opposite_mode(argument)]
    for mode in modes:
        yield _renamed(node, mode, opposite_mode(mode), _INEXACT)
    name = node["expression"].name
    if not modes and node.raw["kind"] == "functionCall" and _ROUNDS.search(name):
        known = node.tree.declared.functions.values()
        if sibling := next((other for other in _siblings(name) if other in known), ""):
            yield _renamed(node, node["expression"], sibling, _INEXACT)


def _siblings(name: str) -> list[str]:
    """A function whose name gives no direction rounds down."""
    if not (found := _DIRECTION.search(name)):
        return [name + ending for ending in _UP]
    opposite = {"Up": "Down", "Down": "Up", "Ceil": "Floor", "Floor": "Ceil"}[found[1]]
    return [name[: found.start(1)] + opposite, *[name[: found.start()]] * (found[1] in _UP)]


@operator("min-max-mutation", "FunctionCall", example=("min(a, b)", "max(a, b)"))
def min_max(node: Node) -> Iterator[Change]:
    """Swaps `min` and `max`."""
    if node.raw["kind"] == "functionCall" and (
        found := re.fullmatch(r"(_?)(min|max)(\d*)", node["expression"].name)
    ):
        other = f"{found[1]}{'max' if found[2] == 'min' else 'min'}{found[3]}"
        operands = _arguments_with_receiver(node)
        if other in node.tree.declared.functions.values():
            yield _renamed(node, node["expression"], other, "the two numbers are not equal")
        elif len(operands) == 2 and all(map(watches.is_plain_read, operands)):
            # There is no sibling to call.
            first, second = (f"({o.text})" if syntax.rank(o) < syntax.ADDITIVE else o.text for o in operands)
            text = f"({first} {'>' if found[2] == 'min' else '<'} {second} ? {first} : {second})"
            yield replace(node, text).harmless(watches.same_value(node, text))


def _renamed(call: Node, name: Node, new_name: str, unless: str) -> Change:
    """`name` is the call's function, or one of its arguments."""
    edit = Edit(Span(name.span.end - len(name.name), name.span.end), new_name)
    text = call.source.edited([edit], call.span)
    return replace(call, text).harmless(watches.same_value(call, text, new_name, unless))


@operator("divide-first-mutation", "BinaryOperation", example=("a * b / c", "a / c * b"))
def divide_first(node: Node) -> Iterator[Change]:
    """Divides before multiplying, which loses precision."""
    product, divisor = node["leftExpression"].bare, node["rightExpression"]
    # On literals alone, solc divides exactly.
    if node.operator != "/" or product.operator != "*" or node.constant is not None:
        return
    first, second = product["leftExpression"], product["rightExpression"]
    if first.constant is not None and divisor.constant is not None:
        first, second = second, first
    text = syntax.in_place_of(node, syntax.chained(first, "/", divisor, "*", second), syntax.rank(node))
    rule = watches.same_value(
        node, text, unless=f"{code(divisor.text)} does not divide {code(first.text)} evenly"
    )
    yield replace(node, text).harmless(rule)


@operator("raw-cast-mutation", "FunctionCall", example=("x.toUint128()", "uint128(x)"), topic=Topic.OVERFLOW)
def raw_cast(node: Node) -> Iterator[Change]:
    """Replaces a checked cast with one that silently cuts the number off."""
    if node.raw["kind"] != "functionCall" or not _CHECKED_CAST.fullmatch(node["expression"].name):
        return
    operands = _arguments_with_receiver(node)
    kinds = [re.fullmatch(r"(u?)int(\d+)", value.type) for value in (node, *operands)]
    if len(kinds) == 2 and (wanted := kinds[0]) and (given := kinds[1]):
        text = operands[0].bare.text
        if wanted[1] != given[1] and wanted[2] != given[2]:  # solc changes sign and width in two steps
            text = f"{wanted[1]}int{given[2]}({text})"
        text = f"{node.type}({text})"
        yield replace(node, text).harmless(watches.same_value(node, text, unless="the number does not fit"))


def _arguments_with_receiver(call: Node) -> list[Node]:
    callee = call["expression"]
    return [*([callee["expression"]] if callee.is_attached else []), *call.children("arguments")]
