"""Tells which comparisons the operands' types make the same: on unsigned `x`, `x == 0` is `x <= 0`."""

import re

from core.mutation.operators import syntax
from core.mutation.operators.base import Change, replace
from core.solidity.ast import Node
from core.solidity.effects import is_inert

# For which of "less", "equal" and "greater" each operator is true.
TRUE_WHEN = {"==": "e", "!=": "lg", "<": "l", "<=": "le", ">": "g", ">=": "eg"}
MIRROR = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def plainest(node: Node, symbol: str) -> Change:
    """One spelling for every operator that acts like `symbol` on this comparison's operands."""
    possible = _possible_orders(node)
    table = possible & set(TRUE_WHEN[symbol])
    alike = [s for s in (node.operator, *TRUE_WHEN) if possible & set(TRUE_WHEN[s]) == table]
    if alike[0] != node.operator and table in (set(), possible) and is_inert(node):
        return replace(node, "true" if table else "false")
    return replace(node, syntax.binary(node, alike[0]))


def _possible_orders(node: Node) -> set[str]:
    left, right = node["leftExpression"].bare, node["rightExpression"].bare
    possible = set("leg")
    if _is_least(right, left) or _is_greatest(left, right):
        possible.discard("l")
    if _is_least(left, right) or _is_greatest(right, left):
        possible.discard("g")
    return possible


def _is_least(bound: Node, other: Node) -> bool:
    is_unsigned = other.type.startswith(("uint", "address", "bytes"))
    is_zero = bound.constant == 0 or re.fullmatch(r"(?:address|uint\d*|bytes\d+)\(0\)", bound.text)
    return bool(is_unsigned and is_zero) or _is_limit(bound, other, "min")


def _is_greatest(bound: Node, other: Node) -> bool:
    return _is_limit(bound, other, "max")


def _is_limit(bound: Node, other: Node, member: str) -> bool:
    is_member = bound.kind == "MemberAccess" and bound.name == member
    return is_member and bound["expression"].is_call_of("metatype") and bound.type == other.type


def opposite(condition: Node) -> Change | None:
    """A plainer way to write the negation of a condition, if there is one."""
    if condition.kind == "Literal":
        return replace(condition, "false" if condition.text == "true" else "true")
    if condition.operator == "!":
        return replace(condition, condition["subExpression"].text)
    if condition.operator in OPPOSITE:
        return plainest(condition, OPPOSITE[condition.operator])
    return None
