"""Gambit's operators on statements and their conditions."""

from collections.abc import Iterator
from itertools import pairwise

from core.mutation.infection import HarmlessIf, all_of
from core.mutation.operators import comparisons, equivalents, syntax, watches
from core.mutation.operators.base import Change, operator, replace
from core.mutation.schemata.notes import Fact
from core.mutation.subject import Doubt
from core.solidity.accesses import Effects
from core.solidity.ast import Node
from core.solidity.effects import changes_nothing, is_inert, is_real_call
from core.solidity.source import Edit

NOTHING = "assert(true)"  # Solidity has no empty statement


def deletion(expression: Node) -> Change:
    """Delete an expression that stands as a statement."""
    if expression.parent and expression.parent.role in ("loopExpression", "initializationExpression"):
        return replace(expression, f"/* {expression.text.replace('*/', '* /')} */")
    return replace(expression, NOTHING)


@operator("require-mutation", "FunctionCall", example=("require(x > 6)", "require(true)"))
def require(node: Node) -> Iterator[Change]:
    """Makes the condition of a `require` true, false or its opposite."""
    if node["expression"].name != "require" or not node.raw["arguments"]:
        return
    condition, *message = node.children("arguments")
    does_nothing = node.parent_kind == "ExpressionStatement" and all(map(is_inert, message))
    if condition.text != "true":
        yield replace(condition, "true", deletion(node) if does_nothing else None).harmless(
            watches.is_already(condition, 1)
        )
    yield replace(condition, "false").harmless(watches.is_already(condition, 0))
    yield replace(condition, syntax.negated(condition), comparisons.opposite(condition))


@operator("if-statement-mutation", "IfStatement", example=("if (x > 6)", "if (false)"))
def if_statement(node: Node) -> Iterator[Change]:
    """Makes the condition of an `if` true or false."""
    yield from fixed(node["condition"])


def fixed(condition: Node) -> Iterator[Change]:
    for text, number in ("true", 1), ("false", 0):
        doubt = Doubt.SHORTCUT if number and equivalents.only_skips_zero(condition) else None
        yield replace(condition, text).harmless(watches.is_already(condition, number)).doubted(doubt)


@operator(
    "delete-expression-mutation", "ExpressionStatement", example=("x += y;", "assert(true);"), removes=True
)
def delete_expression(node: Node) -> Iterator[Change]:
    """Deletes an expression that stands as a statement, or as the step of a loop."""
    if not is_inert(node["expression"]):
        yield deletion(node["expression"]).harmless(_does_nothing(node["expression"]))


def _does_nothing(expression: Node) -> HarmlessIf | None:
    """A check that passes, a write of the value that is there, or adding zero."""
    if expression.kind != "Assignment":
        return watches.can_be_dropped(expression)
    target, value = expression["leftHandSide"], expression["rightHandSide"]
    # Older compilers do not let a constructor read an immutable.
    if not watches.is_plain_read(target) or (target.declaration and target.declaration.is_immutable):
        return None
    if expression.operator == "=":
        return all_of(
            [watches.is_equal(value, target.text, target.located_type), watches.can_be_dropped(value)]
        )
    if expression.operator in ("+=", "-="):
        return all_of([watches.arithmetic_has(expression, Fact.RIGHT_IS_ZERO), watches.can_be_dropped(value)])
    return None


@operator("swap-lines-mutation", "Block", "UncheckedBlock", example=("x = y; x += 2;", "x += 2; x = y;"))
def swap_lines(node: Node) -> Iterator[Change]:
    """Swaps two neighbouring statements whose order could matter."""
    for first, second in pairwise(node.children("statements")):
        # Declarations and returns stay put: the result would rarely compile, or just delete a line.
        if not {first.kind, second.kind} <= {"ExpressionStatement", "EmitStatement"}:
            continue
        one, other = _effects_of(first), _effects_of(second)
        if not one.is_independent_of(other) or (one.emits and other.emits):
            spans = first.statement_span, second.statement_span
            edits = Edit(spans[0], node.source[spans[1]]), Edit(spans[1], node.source[spans[0]])
            moves_an_event = any(s.kind == "EmitStatement" and is_inert(s) for s in (first, second))
            # A call may touch anything, for all that is known of it here. Most touch little.
            calls = (part for s in (first, second) for part in s.walk() if is_real_call(part))
            doubt = None if all(map(changes_nothing, calls)) else Doubt.ORDER
            yield Change(((first, edits[0]), (second, edits[1])), only_logs=moves_an_event, doubt=doubt)


def _effects_of(statement: Node) -> Effects:
    """What a check's message reads makes no difference, since only a revert shows it."""
    call = statement.child("expression")
    if call and call.is_call_of("require") and changes_nothing(call):
        return Effects.of(call.children("arguments")[0])
    return Effects.of(statement)
