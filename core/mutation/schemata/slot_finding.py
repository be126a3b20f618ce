"""Finds the smallest slot that can hold an edit without changing what the mutant means."""

import re

from core.mutation.schemata.slots import (
    AssemblySlot,
    ConstantSlot,
    FunctionSlot,
    Slot,
    StatementSlot,
    ValueSlot,
)
from core.solidity.ast import Node
from core.solidity.effects import written_by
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
        if parent is None or current.kind.endswith("TypeName"):
            break
        if _is_constant(parent):
            return _constant(parent)
        slot = _slot_at(current, parent)
        if slot and slot.span.holds(edited):
            return slot
        if current.role == "statements" and not _assigns_fixed_immutable(parent):
            # What a statement declares is seen to the end of its block, so copy that far.
            end = parent.children("statements")[-1].statement_span.end
            return StatementSlot(Span(current.span.start, end))
    return None


def innermost_slot(expression: Node) -> Slot | None:
    """The slot around an expression, if no other slot can lie inside that one."""
    slot = slot_for(expression, expression.span)
    statement = expression.enclosing(*_SELF_CONTAINED - {"UncheckedBlock"})
    is_one_statement = statement is not None and slot == StatementSlot(statement.statement_span)
    return slot if is_one_statement or (isinstance(slot, ValueSlot) and not slot.is_literal) else None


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
    if type_name.startswith("int_const"):
        return ValueSlot(node.span, "int256" if "-" in type_name else "", is_literal=True)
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


def _constant(declaration: Node) -> ConstantSlot | None:
    # Each use of a constant is a copy of its value, so a chain of switched ones would grow exponentially.
    if any(base is None or _constants_in(base) for base in _constants_in(declaration)):
        return None
    # In assembly it is found by its name.
    if sum(other.name == declaration.name for other in declaration.tree.declarations.values()) > 1:
        return None
    value, type_name = declaration["value"], declaration["typeName"].text
    return ConstantSlot(value.span, declaration.name, type_name, declaration.is_integer)


def _constants_in(declaration: Node) -> list[Node | None]:
    """Those that its value names; None for one in another file."""
    names = (n for n in declaration["value"].walk() if n.raw.get("referencedDeclaration"))
    return [name.declaration for name in names if not name.type.startswith(("function", "type(", "abi"))]


def _is_constant(node: Node) -> bool:
    return node.kind == "VariableDeclaration" and bool(node.raw["constant"])


def _assigns_fixed_immutable(node: Node) -> bool:
    if node.tree.version >= _FREE_IMMUTABLES:
        return False
    targets = (target for part in node.walk() if (target := written_by(part)))
    variables = (name.declaration for target in targets for name in target.children("components") or [target])
    return any(variable and variable.is_immutable for variable in variables)
