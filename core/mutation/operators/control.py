"""Operators on what runs, and when."""

from collections.abc import Iterator

from core.mutation.operators import watches
from core.mutation.operators.base import Change, operator, replace
from core.mutation.operators.statements import NOTHING, fixed
from core.mutation.subject import Doubt
from core.solidity.ast import LOOPS, Node
from core.solidity.effects import is_inert
from core.solidity.source import Edit, Span


@operator("ternary-condition-mutation", "Conditional", example=("p ? a : b", "true ? a : b"))
def ternary_condition(node: Node) -> Iterator[Change]:
    """Makes the condition of a `?:` true or false."""
    yield from fixed(node["condition"])


@operator("loop-condition-mutation", *LOOPS, example=("while (i < n)", "while (false)"))
def loop_condition(node: Node) -> Iterator[Change]:
    """Makes the condition of a loop false."""
    # Not true: any test at all detects a loop that never ends.
    if node.child("condition"):
        yield replace(node["condition"], "false").harmless(watches.is_already(node["condition"], 0))


@operator("loop-jump-mutation", "Break", "Continue", example=("break;", "continue;"))
def loop_jump(node: Node) -> Iterator[Change]:
    """Swaps `break` and `continue`, or deletes one."""
    doubt = Doubt.SHORTCUT if node.kind == "Break" else None
    yield _in_place_of(node, "continue" if node.kind == "Break" else "break").doubted(doubt)
    if not _ends_turn(node):
        yield _in_place_of(node, NOTHING).doubted(doubt)


def _ends_turn(jump: Node) -> bool:
    """Whether nothing follows it in the loop, so that deleting it is the same as `continue`."""
    for node in jump.lineage():
        if node.parent_kind in LOOPS:
            break
        if node.parent and node.role == "statements" and node.parent.raw["statements"][-1] is not node.raw:
            return False
    return True


@operator("delete-emit-mutation", "EmitStatement", example=("emit Paid(x);", "assert(true);"), removes=True)
def delete_emit(node: Node) -> Iterator[Change]:
    """Deletes an `emit`."""
    yield Change(_in_place_of(node, NOTHING).parts, only_logs=is_inert(node))


@operator(
    "delete-revert-mutation",
    "RevertStatement",
    "FunctionCall",
    example=("revert Late();", "assert(true);"),
    removes=True,
)
def delete_revert(node: Node) -> Iterator[Change]:
    """Deletes a `revert`."""
    if node.kind == "RevertStatement":
        yield Change(_in_place_of(node, NOTHING).parts, _never_entered(node))
    elif node.is_call_of("revert") and node.parent and node.parent.kind == "ExpressionStatement":
        yield replace(node, NOTHING, _never_entered(node.parent))


def _never_entered(statement: Node) -> Change | None:
    """Emptying the only branch of an `if` is the same as `if (false)`."""
    if statement.parent and statement.role == "statements" and len(statement.parent.raw["statements"]) == 1:
        statement = statement.parent
    branch = statement.parent
    if (
        branch
        and statement.role == "trueBody"
        and not branch.child("falseBody")
        and is_inert(branch["condition"])
    ):
        return replace(branch["condition"], "false")
    return None


def _in_place_of(statement: Node, text: str) -> Change:
    return Change(((statement, Edit(statement.statement_span, f"{text};")),))


@operator(
    "remove-modifier-mutation",
    "ModifierInvocation",
    example=("function f() onlyOwner {", "function f() {"),
    removes=True,
)
def remove_modifier(node: Node) -> Iterator[Change]:
    """Removes a modifier from a function."""
    if node.raw.get("kind") != "baseConstructorSpecifier":
        start = len(node.source.data[: node.span.start].rstrip(b" "))
        is_alone = node.source.data[start - 1 : start] in b"\n\t"
        removal = Edit(Span(node.span.start if is_alone else start, node.span.end), "")
        yield Change(((node, removal),), harmless_if=watches.modifier_passes(node))
