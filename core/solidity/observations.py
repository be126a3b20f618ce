"""Finds where code looks at gas or at bytecode: the two things that a switched build changes."""

from collections.abc import Sequence
from enum import Flag, auto
from functools import reduce
from operator import or_

from core.solidity.ast import Node
from core.solidity.source import Span

YUL_CALLS = ("call", "callcode", "delegatecall", "staticcall")
_ARITHMETIC = {"+", "-", "*", "/", "add", "sub", "mul", "div", "shr", "shl"}
_ORDERINGS = {"<", ">", "<=", ">=", "lt", "gt"}
# Assembly uses gas() as a cheap large number, for an offset past the end of some data.
_TAKES_AN_OFFSET = {"calldatacopy", "codecopy", "extcodecopy", "returndatacopy", "revert", "return", "pop"}
_CONSOLES = ("type(library console)", "type(library console2)", "type(library safeconsole)")
_CODE_OF_A_TYPE = ("creationCode", "runtimeCode")


class Observation(Flag):
    """A way in which code can tell one build from another."""

    NONE = 0
    MEASURES_GAS = auto()  # keeps a reading, so it can work out what something cost
    CHECKS_GAS = auto()  # only compares what is left with a bound
    MEASURES_CODE = auto()  # uses a code size for more than telling whether there is code
    BOUNDS_CODE = auto()  # compares a code size with a constant
    RECORDS_CODE = auto()  # hands a code size straight to a function named `snapshotValue`
    HASHES_CODE = auto()  # gets a hash, or an address, that depends on every byte of some code
    READS_ADDRESS_BITS = auto()  # takes an address for a number, so what it does may depend on that hash


def observation_at(node: Node, neighbours: Sequence[Node]) -> Observation:
    """`neighbours` are all the nodes of the function that holds this one."""
    if _reads_gas(node):
        return _use_of_gas(node, neighbours, set())
    if _reads_code_size(node, neighbours):
        return reduce(or_, map(_use_of_size, _uses(node, neighbours)), Observation.NONE)
    if _reads_address_bits(node):
        return Observation.READS_ADDRESS_BITS
    is_salted = node.kind == "FunctionCallOptions" and "salt" in node.raw["names"]
    is_whole_code = _is_code(node) and not (node.parent and node.parent.name == "length")
    is_hash = node.kind == "MemberAccess" and node.name == "codehash" and _is_builtin(node)
    if is_salted or is_whole_code or is_hash or node.opcode in ("create2", "extcodehash"):
        return Observation.HASHES_CODE
    return Observation.NONE


def is_most_of_the_gas(amount: Node) -> bool:
    """Whether a call's gas is what is left, or a share of it, and so no fixed limit."""
    amount = amount.bare
    operands = amount.children("arguments") if amount.opcode else [amount.child("leftExpression")]
    is_share = _operation(amount) in _ARITHMETIC and any(o and is_most_of_the_gas(o) for o in operands)
    return _reads_gas(amount) or is_share


def _reads_gas(node: Node) -> bool:
    return node.opcode == "gas" or node.is_call_of("gasleft")


def _use_of_gas(value: Node, neighbours: Sequence[Node], followed: set[Span]) -> Observation:
    """Follows a reading through arithmetic and local variables, to what is done with it."""
    is_fresh = _reads_gas(value)
    while value.parent and (value.parent.is_parentheses or _operation(value.parent) in _ARITHMETIC):
        value = value.parent
    if value.span in followed or value.parent is None or _is_printed(value.parent):
        return Observation.NONE
    followed.add(value.span)
    user = _operation(value.parent)
    if is_fresh and (user in (*YUL_CALLS, *_TAKES_AN_OFFSET) or value.parent_kind == "FunctionCallOptions"):
        return Observation.NONE
    if is_fresh and user in _ORDERINGS:
        return Observation.CHECKS_GAS
    uses = _uses(value, neighbours)
    if uses != [value] and not any(_use_of_gas(use, neighbours, followed) for use in uses):
        return Observation.NONE
    return Observation.MEASURES_GAS


def _is_printed(user: Node) -> bool:
    """Whether this is a call that only shows its arguments: `console.log`, or ds-test's `emit log_…`."""
    if user.kind != "FunctionCall":
        return False
    callee = user["expression"]
    owner = callee["expression"].type if callee.kind == "MemberAccess" else ""
    return callee.name.startswith("log") and (user.is_call_of("event") or owner in _CONSOLES)


def _reads_address_bits(node: Node) -> bool:
    if node.kind == "BinaryOperation":
        return node.operator in _ORDERINGS and node["leftExpression"].type == "address"
    is_conversion = node.kind == "FunctionCall" and node.raw["kind"] == "typeConversion"
    return (
        is_conversion
        and node.type.startswith(("uint", "bytes"))
        and node.children("arguments")[0].type == "address"
    )


def _is_builtin(member: Node) -> bool:
    return not member.raw.get("referencedDeclaration")


def _is_code(node: Node) -> bool:
    return node.kind == "MemberAccess" and node.name in ("code", *_CODE_OF_A_TYPE) and _is_builtin(node)


def _reads_code_size(node: Node, neighbours: Sequence[Node]) -> bool:
    if node.kind != "MemberAccess" or node.name != "length" or node["expression"].type != "bytes":
        return node.opcode == "extcodesize"
    value = node["expression"].bare
    named = value.raw.get("referencedDeclaration")
    local = next((n for n in neighbours if n.role == "declarations" and n.raw["id"] == named), None)
    if local and local.parent and (start := local.parent.child("initialValue")):
        value = start.bare
    # Tests also get code from cheatcodes.
    callee = value["expression"].name if value.kind == "FunctionCall" else ""
    return _is_code(value) or callee in ("getCode", "getDeployedCode")


def _uses(value: Node, neighbours: Sequence[Node]) -> list[Node]:
    """The places that read the local variable which a value goes straight into; or else the value itself."""
    holder = value.parent
    if holder is None:
        return [value]
    targets = [
        *holder.children("declarations"),
        *holder.children("variables"),
        *holder.children("variableNames"),
    ]
    if holder.kind == "Assignment" and holder.parent_kind == "ExpressionStatement":
        targets.append(holder["leftHandSide"])
    names = {target.name for target in targets}
    # Not a parameter or a named result, which the caller may read.
    local = {node.name for node in neighbours if node.role in ("declarations", "variables")}
    if not names or not names <= local or any(target.kind == "MemberAccess" for target in targets):
        return [value]
    named = (node for node in neighbours if node.name in names and node.kind.endswith("Identifier"))
    return [node for node in named if node.role not in ("variableNames", "leftHandSide")]


def _use_of_size(size: Node) -> Observation:
    while size.parent and size.parent.is_parentheses:
        size = size.parent
    user = size.parent
    if user is None or user.kind == "YulIf" or _is_printed(user) or user.opcode == "iszero":
        return Observation.NONE
    if user.kind == "FunctionCall" and user["expression"].name == "snapshotValue":
        return Observation.RECORDS_CODE
    operands = [*user.children("arguments"), user.child("leftExpression"), user.child("rightExpression")]
    others = [operand for operand in operands if operand and operand.span != size.span]
    if any(other.number == 0 for other in others):
        return Observation.NONE
    is_bound = _operation(user) in _ORDERINGS and any(map(_is_constant, others))
    return Observation.MEASURES_CODE | (Observation.BOUNDS_CODE if is_bound else Observation.NONE)


def _operation(node: Node) -> str:
    return node.opcode or node.operator


def _is_constant(node: Node) -> bool:
    return node.number is not None or bool(node.raw.get("isPure"))
