"""Finds the smallest slot that can hold an edit without changing what the mutant means."""

import re

from core.mutation.operators.effects import written_by
from core.mutation.slots import AssemblySlot, FunctionSlot, Slot, StatementSlot, ValueSlot
from core.solidity.ast import Node
from core.solidity.source import Edit, Span

_SELF_CONTAINED = {
    "Break",
    "Continue",
    "EmitStatement",
    "ExpressionStatement",
    "Return",
    "RevertStatement",
    "UncheckedBlock",
}
_FREE_IMMUTABLES = (0, 8, 21)  # before this, an immutable could not be assigned under an `if`
_HEADER_KEYWORD = re.compile(rb"\b(?:external|public|internal|private|virtual|payable)\b")


def slot_for(node: Node, edited: Span) -> Slot | None:
    """The slot for an edit made in `node`, if it has one."""
    if node.kind == "ModifierInvocation" and node.parent:
        return _function(node.parent)
    for current in node.lineage():
        parent = current.parent
        if parent is None or _is_constant(parent) or current.kind.endswith("TypeName"):
            break
        slot = _slot_at(current, parent)
        if slot and slot.span.holds(edited):
            return slot
        if current.role == "statements" and not _assigns_fixed_immutable(parent):
            # What a statement declares is seen to the end of its block, so copy that far.
            end = parent.children("statements")[-1].statement_span.end
            return StatementSlot(Span(current.span.start, end))
    return None


def _slot_at(node: Node, parent: Node) -> Slot | None:
    if node.kind.startswith("Yul"):
        return _assembly(node) if node.role == "statements" else None
    if parent.role in ("loopExpression", "initializationExpression") and node.role == "expression":
        target = written_by(node)
        return ValueSlot(node.span, idle=target.text if target and node.type != "tuple()" else "assert(true)")
    if node.kind in _SELF_CONTAINED:
        return StatementSlot(node.statement_span) if not _assigns_fixed_immutable(node) else None
    if node.role == "condition" and parent.kind.endswith("Statement"):
        return ValueSlot(node.span)
    if node.role == "initialValue":
        declared = parent.children("declarations")
        return _value(node, declared[0].type if len(parent.raw["declarations"]) == 1 else "")
    if node.role == "value" and parent.kind == "VariableDeclaration":
        return _value(node, parent.type)
    if node.role == "rightHandSide" and _assigns_fixed_immutable(parent):
        return _value(node, parent.type)
    is_header = parent.kind in ("ModifierInvocation", "InheritanceSpecifier") or parent.role == "externalCall"
    return _value(node, node.type) if node.role == "arguments" and is_header else None


def _value(node: Node, type_name: str) -> ValueSlot:
    return ValueSlot(node.span, type_name if re.fullmatch(r"(?:int|bytes)\d+", type_name) else "")


def _assembly(statement: Node) -> AssemblySlot:
    if statement.kind == "YulVariableDeclaration":
        names = ", ".join(variable.name for variable in statement.children("variables"))
        return AssemblySlot(statement.span, declaration=f"let {names}")
    targets = (target for node in statement.walk() for target in node.children("variableNames"))
    return AssemblySlot(
        statement.span, assigns_pointer=any(re.search(r"[._](slot|offset|length)$", t.name) for t in targets)
    )


def _function(function: Node) -> FunctionSlot | None:
    names = [parameter.name for parameter in function["parameters"].children("parameters")]
    if function.raw["kind"] != "function" or not all(names):
        return None
    source, parameters = function.source, function["parameters"].span
    header = Span(function.span.start, function["body"].span.start)
    modifiers = [modifier.span for modifier in function.children("modifiers")]
    kept = [*modifiers, function["returnParameters"].span]
    keywords = (
        Span(*found.span()) for found in _HEADER_KEYWORD.finditer(source.code, parameters.end, header.end)
    )
    dropped = [span for span in keywords if not any(other.holds(span) for other in kept)]
    dropped += [function["overrides"].span] if function.child("overrides") else []
    making_private = (
        Edit(Span(header.start, parameters.start), f"function {FunctionSlot.NAME}"),
        Edit(Span(parameters.end - 1, parameters.end), ") private "),
        *(Edit(span, "") for span in dropped),
    )
    front = source.edited((Edit(span, "") for span in modifiers), header)
    return FunctionSlot(function.span, front, ", ".join(names), making_private)


def _is_constant(node: Node) -> bool:
    return node.kind == "VariableDeclaration" and bool(node.raw["constant"])


def _assigns_fixed_immutable(node: Node) -> bool:
    if node.tree.version >= _FREE_IMMUTABLES:
        return False
    targets = (target for part in node.walk() if (target := written_by(part)))
    variables = (name.declaration for target in targets for name in target.children("components") or [target])
    return any(variable and variable.raw.get("mutability") == "immutable" for variable in variables)
