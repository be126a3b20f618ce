"""Slots: places where the original code and its mutants can stand side by side, behind a switch."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.mutation.operators.effects import written_by
from core.solidity.ast import Node
from core.solidity.source import Span, tokens

_SIMPLE_STATEMENTS = {
    "Break",
    "Continue",
    "EmitStatement",
    "ExpressionStatement",
    "Return",
    "RevertStatement",
}
_FREE_IMMUTABLES = (0, 8, 21)  # before this, an immutable could not be assigned under an `if`


class Variant(NamedTuple):
    number: int
    text: str


class Switch(NamedTuple):
    """The Solidity that asks which mutant is on."""

    library: str
    any_is_on: str

    def is_on(self, variant: Variant) -> str:
        return f"{self.library}.on({variant.number})"


@dataclass(frozen=True)
class Slot:
    span: Span

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        raise NotImplementedError

    def variant(self, mutated: str) -> str:
        """The mutated text of the span, in the form that `fill` needs."""
        return mutated


@dataclass(frozen=True)
class StatementSlot(Slot):
    """Whole copies of a statement: types and stack depth are exactly the mutant's."""

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        choice = "".join(f"if ({switch.is_on(v)}) {{ {v.text} }} else " for v in variants[:-1])
        return f"{{ if ({switch.any_is_on}) {{ {choice}{{ {variants[-1].text} }} }} else {{ {original} }} }}"


@dataclass(frozen=True)
class ValueSlot(Slot):
    """A conditional expression, for where a block cannot stand."""

    # A conditional makes literals unsigned, so signed and bytes values pass through a typed identity.
    identity: str = ""
    # What stands in for a deleted loop step: any harmless expression of its type.
    idle: str = ""

    def fill(self, original: str, variants: Sequence[Variant], switch: Switch) -> str:
        typed = f"{switch.library}.as_{self.identity}" if self.identity else ""
        choice = "".join(f"{switch.is_on(v)} ? {typed}({v.text}) : " for v in variants[:-1])
        return f"({switch.any_is_on} ? ({choice}{typed}({variants[-1].text})) : {typed}({original}))"

    def variant(self, mutated: str) -> str:
        return mutated if tokens(mutated) else self.idle


def slot_for(node: Node, edited: Span) -> Slot | None:
    """The slot for an edit made in `node`, if it has one."""
    for current in node.lineage():
        parent = current.parent
        if parent is None or current.kind.endswith("TypeName") or _is_constant(parent):
            return None
        slot = _slot_at(current, parent)
        if slot:
            return slot if slot.span.holds(edited) else None
    return None


def _slot_at(node: Node, parent: Node) -> Slot | None:
    if parent.role in ("loopExpression", "initializationExpression") and node.role == "expression":
        target = written_by(node)
        return ValueSlot(node.span, idle=target.text if target and node.type != "tuple()" else "assert(true)")
    if node.kind in _SIMPLE_STATEMENTS:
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


def _is_constant(node: Node) -> bool:
    return node.kind == "VariableDeclaration" and bool(node.raw["constant"])


def _assigns_fixed_immutable(node: Node) -> bool:
    if node.tree.version >= _FREE_IMMUTABLES:
        return False
    targets = (target for part in node.walk() if (target := written_by(part)))
    variables = (name.declaration for target in targets for name in target.children("components") or [target])
    return any(variable and variable.raw.get("mutability") == "immutable" for variable in variables)
