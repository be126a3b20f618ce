"""Operators on inline assembly."""

import re
from collections.abc import Iterator

from core.mutation.operators.base import Change, operator, replace
from core.mutation.operators.values import neighbours
from core.solidity.ast import Node
from core.solidity.source import Edit

_OPCODES = {
    "add": "sub mul",
    "sub": "add",
    "mul": "add div",
    "div": "mul mod",
    "mod": "div",
    "sdiv": "div",
    "smod": "mod",
    "exp": "mul",
    "addmod": "mulmod",
    "mulmod": "addmod",
    "and": "or",
    "or": "and",
    "xor": "or",
    "shl": "shr",
    "shr": "shl",
    "sar": "shr",
    "mstore8": "mstore",
    "caller": "origin",
    "return": "revert",
    "revert": "return",
}
_MIRROR = {"lt": "gt", "gt": "lt", "slt": "sgt", "sgt": "slt"}
_ORDERED = {"sub", "div", "sdiv", "mod", "smod", "exp", "shl", "shr", "sar", "byte", "signextend", *_MIRROR}
_HAS_EFFECT = re.compile(r"[mst]store8?|log\d|\w*copy|revert|return|pop")


def _opcode(node: Node) -> str:
    """The name that a call calls. Early 0.6 compilers misplace some nodes; those get no mutants."""
    name = node["functionName"].name if node.kind == "YulFunctionCall" else ""
    return name if re.fullmatch(rf"{re.escape(name)}\s*\(.*\)", node.text, re.DOTALL) else ""


def _calling(node: Node, name: str) -> str:
    return name + node.text.removeprefix(_opcode(node))


@operator("assembly-opcode-mutation", "YulFunctionCall", example=("add(x, y)", "sub(x, y)"))
def opcode(node: Node) -> Iterator[Change]:
    """Changes an opcode to a near one, or drops a `not`."""
    for other in _OPCODES.get(_opcode(node), "").split():
        yield replace(node, _calling(node, other))
    if _opcode(node) == "not":
        yield replace(node, node.children("arguments")[0].text)


@operator(
    "assembly-comparison-mutation", "YulFunctionCall", "YulIf", example=("lt(x, y)", "iszero(gt(x, y))")
)
def comparison(node: Node) -> Iterator[Change]:
    """Moves a comparison's boundary, negates it, drops its sign, or fixes the condition of an `if`."""
    name = _opcode(node)
    if node.kind == "YulIf":
        yield from (replace(node["condition"], text) for text in "01")
    elif name in _MIRROR:
        yield replace(node, f"iszero({_calling(node, _MIRROR[name])})")
        if name.startswith("s"):
            yield replace(node, _calling(node, name[1:]))
    if name == "iszero":
        # The result may be used as a number, so it stays 0 or 1.
        operand = node.children("arguments")[0]
        is_flag = node.role == "condition" or _opcode(operand) in ("eq", "iszero", *_MIRROR)
        yield replace(node, operand.text if is_flag else f"iszero({node.text})")
    elif name in ("eq", *_MIRROR) and not (node.parent and _opcode(node.parent) == "iszero"):
        yield replace(node, f"iszero({node.text})")


@operator("assembly-operand-order-mutation", "YulFunctionCall", example=("sub(x, y)", "sub(y, x)"))
def operand_order(node: Node) -> Iterator[Change]:
    """Swaps the operands of an opcode that does not commute."""
    if _opcode(node) in _ORDERED:
        first, second = node.children("arguments")
        edits = Edit(first.span, second.text), Edit(second.span, first.text)
        yield replace(node, node.source.edited(edits, node.span))


@operator("assembly-literal-mutation", "YulLiteral", example=("shr(96, x)", "shr(97, x)"))
def literal(node: Node) -> Iterator[Change]:
    """Makes a number one larger or smaller."""
    call = node.parent
    if not call or node.raw["kind"] != "number" or node.text != node.raw["value"] or node.role == "condition":
        return
    # With a size of zero, the offset means nothing, and a byte of junk in a bare revert tells nobody.
    if _opcode(call) in ("revert", "return") and call.children("arguments")[1].text in ("0", "0x00", "0x0"):
        return
    value = int(node.text, 16 if node.text.startswith("0x") else 10)
    yield from (replace(node, text) for text in neighbours(node.text, value))


@operator(
    "assembly-delete-mutation", "YulExpressionStatement", "YulAssignment", example=("sstore(k, v)", "{}")
)
def delete_statement(node: Node) -> Iterator[Change]:
    """Deletes a store, an assignment, a log or an exit."""
    if node.kind == "YulAssignment" or _HAS_EFFECT.fullmatch(_opcode(node["expression"])):
        yield replace(node, "{}")
