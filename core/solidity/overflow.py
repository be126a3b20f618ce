"""Proves that an operation on unsigned numbers cannot overflow, from its types or from a check before it."""

import re
from collections.abc import Iterator

from core.solidity.accesses import Effects
from core.solidity.ast import LOOPS, Node
from core.solidity.effects import always_leaves, changes_nothing
from core.solidity.source import tokens

# For each comparison and its outcome: whether its left operand is then the greater, and whether strictly.
_ORDER = {
    (">", True): (True, True),
    (">", False): (False, False),
    (">=", True): (True, False),
    (">=", False): (False, True),
    ("<", True): (False, True),
    ("<", False): (True, False),
    ("<=", True): (False, False),
    ("<=", False): (True, True),
}


def cannot_overflow(operation: Node) -> bool:
    """Of `+`, `-`, `*` or `**`; also with `=`, or doubled."""
    most, symbol = _most_of_type(operation), operation.operator.removesuffix("=")
    if most is None or symbol == "**":
        return False
    left, right = operands_of(operation)
    low, high = (1, 1) if right is None else (_least(right), _most(right))
    if symbol[0] == "*":
        return _most(left) * high <= most
    if symbol[0] == "+":
        # What is below another number of its type can take one more.
        above = (
            big for big, small, is_strict in _known_orders(operation) if is_strict and _same(small, left)
        )
        return _most(left) + high <= most or (high <= 1 and any(big and _most(big) <= most for big in above))
    if _least(left) >= high:
        return True
    return any(
        _same(big, left) and (_same(small, right) or (low == high <= _least(small) + is_strict))
        for big, small, is_strict in _known_orders(operation)
    )


def operands_of(operation: Node) -> tuple[Node, Node | None]:
    """The right one is missing for `++` and `--`."""
    left = operation.child("leftExpression") or operation.child("leftHandSide") or operation["subExpression"]
    return left, operation.child("rightExpression") or operation.child("rightHandSide")


def _same(one: Node | None, other: Node | None) -> bool:
    return bool(one and other and tokens(one.bare.text) == tokens(other.bare.text))


def _most_of_type(node: Node) -> int | None:
    return (1 << int(found[1])) - 1 if (found := re.fullmatch(r"uint(\d+)", node.type)) else None


def _value(node: Node) -> int | None:
    node = node.bare
    if node.declaration and node.declaration.raw.get("constant"):
        return _value(node.declaration["value"])
    if node.kind == "MemberAccess" and node.name == "max" and node["expression"].is_call_of("metatype"):
        return _most_of_type(node)
    return None if node.constant is None else int(node.constant)


def _least(node: Node | None) -> int:
    return (node and _value(node)) or 0


def _most(node: Node) -> int:
    node = node.bare
    if (value := _value(node)) is not None and value >= 0:
        return value
    if (most := _most_of_type(node)) is None:
        return 2**256  # a negative number converts to a large one
    if node.kind == "FunctionCall" and node.raw["kind"] == "typeConversion":
        return min(most, _most(node.children("arguments")[0]))
    if node.kind != "BinaryOperation" or node.raw.get("function"):
        return most
    left, right = _most(node["leftExpression"]), _most(node["rightExpression"])
    bounds = {"+": left + right, "*": left * right, "/": left, ">>": left, "%": right, "&": min(left, right)}
    return min(most, bounds.get(node.operator, most))


def _known_orders(operation: Node) -> Iterator[tuple[Node | None, Node | None, bool]]:
    """The greater and the lesser operand of each comparison that still holds there; None stands for zero."""
    passed: list[Node] = []  # what may run between a comparison and the operation
    for condition, outcome in _conditions_before(operation, passed):
        reads = Effects.of(condition)
        if changes_nothing(condition) and all(Effects.of(code).is_independent_of(reads) for code in passed):
            yield from _orders_in(condition, outcome)


def _conditions_before(operation: Node, passed: list[Node]) -> Iterator[tuple[Node, bool]]:
    """From the nearest one outwards, adding to `passed` on the way."""
    for node in operation.lineage():
        if not (parent := node.parent):
            return
        if node.role in ("trueBody", "falseBody", "trueExpression", "falseExpression"):
            yield parent["condition"], node.role.startswith("true")
            passed.append(parent["condition"])
        elif node.role == "statements":
            for earlier in reversed([s for s in parent.children("statements") if s.span < node.span]):
                passed.append(earlier)
                yield from _checked_by(earlier)
        elif parent.kind in LOOPS:
            if node.role == "body" and parent.kind != "DoWhileStatement" and parent.child("condition"):
                yield parent["condition"], True
            passed.append(parent)
        else:
            passed += (part for part in parent.parts if part.span != node.span)


def _checked_by(statement: Node) -> Iterator[tuple[Node, bool]]:
    call = statement.child("expression")
    if statement.kind == "ExpressionStatement" and call and any(map(call.is_call_of, ("require", "assert"))):
        yield call.children("arguments")[0], True
    elif statement.kind == "IfStatement" and always_leaves(statement["trueBody"]):
        yield statement["condition"], False


def _orders_in(condition: Node, outcome: bool) -> Iterator[tuple[Node | None, Node | None, bool]]:
    condition = condition.bare
    if condition.operator == "!":
        yield from _orders_in(condition["subExpression"], not outcome)
    elif condition.kind == "BinaryOperation":
        left, right = condition["leftExpression"], condition["rightExpression"]
        if condition.operator == ("&&" if outcome else "||"):
            yield from (*_orders_in(left, outcome), *_orders_in(right, outcome))
        elif condition.operator == ("!=" if outcome else "==") and right.constant == 0:
            yield left, None, True
        elif order := _ORDER.get((condition.operator, outcome)):
            yield (left, right, order[1]) if order[0] else (right, left, order[1])
