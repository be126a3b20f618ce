"""Whether a piece of code writes, calls or can revert."""

import re

from core.solidity.ast import Node

_QUIET_CALL = re.compile(r"t_function_(?:keccak256|sha256|ripemd160|abiencode\w*?|metatype|wrap|unwrap)_pure")
_READING_CALL = re.compile(r"t_function_[a-z0-9]+_(?:pure|view)\$")


def is_real_call(node: Node) -> bool:
    """A call that could do something: not a conversion, a constructor of a struct, an event or a hash."""
    if node.kind != "FunctionCall" or node.raw["kind"] != "functionCall":
        return node.kind in ("BinaryOperation", "UnaryOperation") and bool(node.raw.get("function"))
    callee = node["expression"].raw["typeDescriptions"]["typeIdentifier"]
    return not (node.is_call_of("event") or _QUIET_CALL.match(callee))


def written_by(node: Node) -> Node | None:
    if node.kind == "Assignment":
        return node["leftHandSide"]
    if node.kind == "UnaryOperation" and node.operator in ("++", "--", "delete"):
        return node["subExpression"]
    return None


def is_inert(expression: Node) -> bool:
    """Whether evaluating it can neither change anything nor revert."""
    return not any(written_by(node) or _may_panic_or_call(node) for node in expression.walk())


def changes_nothing(code: Node) -> bool:
    """Whether it only reads, though it may revert."""
    return not any(
        written_by(node) or node.kind == "InlineAssembly" or _may_write(node) for node in code.walk()
    )


def only_checks(modifier: Node) -> bool:
    """Whether a modifier does nothing but decide if the function runs."""
    statements = modifier["body"].children("statements") if modifier.child("body") else []
    placeholders = [node.span for node in modifier.walk() if node.kind == "PlaceholderStatement"]
    return bool(statements) and placeholders == [statements[-1].span] and changes_nothing(modifier)


def always_reverts(statement: Node) -> bool:
    last = _last_of(statement)
    is_call = last.kind == "ExpressionStatement" and last["expression"].kind == "FunctionCall"
    # Some projects revert through a helper, as in `Error.selector.revertWith()`.
    name = last["expression"]["expression"].name if is_call else ""
    return last.kind == "RevertStatement" or bool(re.fullmatch(r"_?revert(?:With)?", name))


def always_leaves(statement: Node) -> bool:
    """Whether the statement after it never runs next."""
    last = _last_of(statement)
    is_revert = last.kind == "ExpressionStatement" and last["expression"].is_call_of("revert")
    return is_revert or last.kind in ("Return", "Break", "Continue", "RevertStatement")


def _last_of(statement: Node) -> Node:
    return (statement.children("statements") or [statement])[-1]


def refusal_of(statement: Node) -> Node | None:
    """If a statement is there to refuse some calls: its condition, or its call of a function that checks."""
    if statement.kind == "IfStatement":
        bodies = (body for body in statement.parts if body.role != "condition")
        return statement["condition"] if any(map(always_reverts, bodies)) else None
    if statement.kind != "ExpressionStatement" or (call := statement["expression"]).kind != "FunctionCall":
        return None
    if call.is_call_of("require") or call.is_call_of("assert"):
        return call.children("arguments")[0]
    if call.is_call_of("revert"):
        return None
    # A call that only reads, and whose result is dropped, can do nothing but revert.
    return call if _READING_CALL.match(call["expression"].type_identifier) and not _fills(call) else None


def _fills(call: Node) -> bool:
    """A function that is handed memory may be there to write to it, unless its name says that it checks."""
    return is_handed_memory(call) and not re.search(
        r"(?i)check|valid|verif|requir|assert", call["expression"].name
    )


def never_reverts(expression: Node) -> bool:
    return not any(map(may_revert_at, expression.walk()))


def may_revert_at(node: Node) -> bool:
    """In this node itself. Calldata is checked only when it is read."""
    reads_calldata = node.kind == "MemberAccess" and "calldata" in node["expression"].located_type
    return reads_calldata or _may_panic_or_call(node)


def _may_panic_or_call(node: Node) -> bool:
    return (
        is_real_call(node)
        or (node.kind.startswith("Index") and "mapping" not in node["baseExpression"].type)
        or (node.operator in ("+", "-", "*", "/", "%", "**") and node.constant is None)
        or (node.kind == "FunctionCall" and node.type.startswith("enum"))
    )


def _may_write(node: Node) -> bool:
    if node.kind != "FunctionCall" or node.raw["kind"] != "functionCall":
        return False
    return not _READING_CALL.match(node["expression"].type_identifier) or is_handed_memory(node)


def is_handed_memory(call: Node) -> bool:
    """Even a pure function can write to memory that it shares with its caller."""
    callee = call["expression"]
    receiver = [callee["expression"]] if callee.kind == "MemberAccess" else []
    given = (*receiver, *call.children("arguments"))
    return call.is_call_of("internal") and any(value.located_type.endswith("memory") for value in given)


def root_variable(target: Node) -> Node:
    """`a` in `a[i].b`."""
    while (target := target.bare).kind in ("IndexAccess", "MemberAccess"):
        target = target["baseExpression" if target.kind == "IndexAccess" else "expression"]
    return target
