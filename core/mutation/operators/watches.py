"""The parts that operators make their infection rules from. Each gives None where it cannot tell.

A watch evaluates the same operands as the original, once and in the same order. Only code that can neither
change anything nor revert is evaluated a second time, except by `same_value`, which notices if it reverts.
"""

import copy
import re
from collections.abc import Callable, Sequence
from operator import eq, ge, gt, le, lt, ne

from core.mutation.infection import Blank, Condition, HarmlessIf, Piece, Watch, all_of
from core.mutation.schemata.notes import ORDERS, Fact
from core.mutation.schemata.slot_finding import innermost_slot, slot_for
from core.mutation.schemata.slots import FunctionSlot
from core.mutation.subject import code
from core.solidity.ast import Node
from core.solidity.declared import type_id
from core.solidity.effects import changes_nothing, is_real_call, may_revert_at, never_reverts
from core.solidity.source import Edit, Span

COMPARE: dict[str, Callable[[int, int], bool]] = {"<": lt, "<=": le, "==": eq, "!=": ne, ">=": ge, ">": gt}
_DIFFERENCES = {Fact.BELOW: -2, Fact.JUST_BELOW: -1, Fact.EQUAL: 0, Fact.JUST_ABOVE: 1, Fact.ABOVE: 2}
_ORDERS_IN_WORDS = {
    (0,): "equals",
    (-1,): "is one less than",
    (1,): "is one more than",
    (-2, -1): "is less than",
    (1, 2): "is more than",
    (-2, -1, 0): "is at most",
    (0, 1, 2): "is at least",
    (-1, 0): "equals or is one less than",
    (0, 1): "equals or is one more than",
    (-2, -1, 1, 2): "does not equal",
}
_FACTS_IN_WORDS = {
    Fact.RIGHT_IS_ZERO: "{right} is not zero",
    Fact.RIGHT_IS_ONE: "{right} is not 1 and {left} is not zero",
    Fact.LEFT_IS_ZERO: "{left} is not zero already",
    Fact.LEFT_IS_ZERO | Fact.RIGHT_IS_NOT_ZERO: "{left} is not zero",
    Fact.LEFT_IS_ZERO | Fact.RIGHT_IS_ZERO: "{left} or {right} is not zero",
    Fact.FITS: "{whole} overflows",
}
_VALUE_TYPE = re.compile(r"u?int\d+|bytes\d+|bool|address")
_PURE, _MOST_NESTED = "t_function_internal_pure", 2
_INTEGER = re.compile(r"u?int\d+")
# The name of each operation, and whether its wrapped result r is the true one.
_ARITHMETIC = {
    "+": ("add", "(r >= a) == (b >= 0)"),
    "-": ("sub", "(r <= a) == (b >= 0)"),
    "*": ("mul", "a == 0 || (a + 1 != 0 && r / a == b)"),
    "/": ("div", "b != 0 && (b + 1 != 0 || a + a != 0 || a == 0)"),
    "%": ("mod", "b != 0"),
}


def is_comparison(node: Node) -> bool:
    return node.operator in COMPARE and bool(_INTEGER.fullmatch(_operand_type(node)))


def same_answer(comparison: Node, answer: Callable[[int], bool]) -> HarmlessIf | None:
    """`answer` is the mutant's, given how far the left operand is above the right one, from -2 to 2."""
    if not is_comparison(comparison):
        return None
    kind = "int256" if _operand_type(comparison).startswith("int") else "uint256"
    parameters, operands = _operands(comparison, kind)
    facts = (
        f"a == b ? {_noted(Fact.EQUAL)} : a < b ? (a + 1 == b ? {_noted(Fact.JUST_BELOW)} : "
        f"{_noted(Fact.BELOW)}) : b + 1 == a ? {_noted(Fact.JUST_ABOVE)} : {_noted(Fact.ABOVE)}"
    )
    body = f"uint256 order = {facts}; seen(n, order); return order & (trueOn ^ reversedOn(n)) != 0;"
    helper = _helper(f"compare_{kind}", f"{parameters}, uint256 trueOn", "bool", body)
    original = {order: COMPARE[comparison.operator](by, 0) for order, by in _DIFFERENCES.items()}
    same = [order for order, by in _DIFFERENCES.items() if answer(by) == original[order]]
    pieces = _call(f"compare_{kind}", *operands, str(sum(order for order in original if original[order])))
    rule = _rule(comparison, pieces, [helper], *same, reversed_on=ORDERS - sum(same))
    words = _ORDERS_IN_WORDS.get(tuple(by for order, by in _DIFFERENCES.items() if order not in same))
    left, right = (code(comparison[side].text) for side in ("leftExpression", "rightExpression"))
    return _unless(rule, f"{left} {words} {right}" if words else "")


def is_already(value: Node, number: int) -> HarmlessIf | None:
    """For putting 0, 1, false or true in place of an expression."""
    return all_of([has_value(value, number), can_be_dropped(value)])


def is_equal(value: Node, other: str, kind: str) -> HarmlessIf | None:
    """`other` is code of the type `kind` that can neither change anything nor revert."""
    if not _VALUE_TYPE.fullmatch(kind):
        return None
    body = f"seen(n, a == b ? {_noted(Fact.EQUAL)} : 0); return a;"
    helper = _helper(f"equal_{kind}", f"{kind} a, {kind} b", kind, body)
    rule = _rule(value, _call(f"equal_{kind}", value.span, other), [helper], Fact.EQUAL)
    return _unless(rule, f"{code(value.text)} does not equal {code(other)}")


def are_equal(first: Node, second: Node) -> HarmlessIf | None:
    """For swapping two values."""
    is_plain = is_plain_read(first) and is_plain_read(second) and first.located_type == second.located_type
    return is_equal(first, second.text, first.located_type) if is_plain else None


def same_value(value: Node, mutated: str, calls: str = "", unless: str = "") -> HarmlessIf | None:
    """For another pure computation of a value; the watch runs both. `calls` is a new function in it."""
    real_calls = [node for node in value.walk() if is_real_call(node)]
    # A call of another contract would use up a `prank`. And the watches of nested calls fill the stack.
    callees = (call["expression"] for call in real_calls if call.kind == "FunctionCall")
    if len(real_calls) > _MOST_NESTED or not all(c.type_identifier.startswith(_PURE) for c in callees):
        return None
    defined = type_id(value.type_identifier)
    underlying = defined and value.tree.declared.underlying_types.get(defined)
    kind = underlying or value.located_type
    if not (changes_nothing(value) and (kind == "bool" or _INTEGER.fullmatch(kind))):
        return None
    wrap, unwrap = (f"{value.type}.{way}(" if underlying else "(" for way in ("wrap", "unwrap"))
    otherwise = " : false" if kind == "bool" else f" : {kind}(0)"
    original = (unwrap, value.span, "), ")
    finish = _helper(f"finish_{kind}", f"{kind} a", kind, "leave(n); return a;")
    finishing = (Blank.LIBRARY, f".finish_{kind}(", *original, Blank.NUMBER, ")")
    completes = _rule(
        value, (wrap, *_call("enter"), " ? ", *finishing, otherwise, ")"), [finish], Fact.COMPLETED
    )
    # Where the watch makes no notes, a revert would go unnoticed, so the mutant does not run.
    other = (*_call("isWanted"), " && ", *_call("enter"), f" ? {unwrap}{mutated}){otherwise}, ")
    body = f"leave(n); seen(n, a == b ? {_noted(Fact.EQUAL)} : 0); return a;"
    agrees = _rule(
        value,
        (wrap, Blank.LIBRARY, f".same_{kind}(", *original, *other, Blank.NUMBER, "))"),
        [_helper(f"same_{kind}", f"{kind} a, {kind} b", kind, body)],
        Fact.EQUAL,
        Fact.COMPLETED,
        runs_mutant=frozenset([calls, *map(_function_called, real_calls)]) - {""},
    )
    return _unless(all_of([completes, agrees]), unless or f"{code(mutated)} gives another result")


def _function_called(call: Node) -> str:
    if call.kind == "FunctionCall":
        return call["expression"].name
    return call.tree.declared.functions.get(call.raw["function"], "")


def same_equality(operand: Node, replacement: str) -> HarmlessIf | None:
    """For another constant on one side of `==` or `!=`."""
    comparison = operand.parent
    if not (comparison and comparison.operator in ("==", "!=")):
        return None
    (other,) = (side for side in comparison.parts if side.span != operand.span)
    clause = f"{code(other.text)} is {code(operand.text)} or {code(replacement)}"
    return _unless(_agrees(comparison, Edit(operand.span, replacement)), clause)


def same_comparison(constant: Node, replacement: str) -> HarmlessIf | None:
    """For another value in a constant expression, where that is in a comparison that only reads."""
    comparison = next((node for node in constant.lineage() if node.constant is None), None)
    if not (comparison and constant.constant is not None and is_comparison(comparison)):
        return None
    clause = f"a value falls between {code(constant.text)} and {code(replacement)}"
    return _unless(_agrees(comparison, Edit(constant.span, replacement)), clause)


def _agrees(comparison: Node, edit: Edit) -> HarmlessIf | None:
    if not is_plain_read(comparison):
        return None
    mutated = comparison.source.edited([edit], comparison.span)
    helper = _helper("agree", "bool a", "bool", f"seen(n, a ? {_noted(Fact.EQUAL)} : 0); return true;")
    # Before the original and not around it, so that any number of these take no stack.
    pieces = ("(", *_call("agree", f"({comparison.text}) == ({mutated})"), " && ", comparison.span, ")")
    return _rule(comparison, pieces, [helper], Fact.EQUAL)


def arithmetic_has(node: Node, *facts: Fact) -> HarmlessIf | None:
    """Of `+`, `-`, `*`, `/` or `%`; also with `=`, or doubled. The facts are alternatives."""
    operands = sorted(node.parts, key=lambda part: part.span)
    left, right, whole = (code(part.text) for part in (operands[0], operands[-1], node))
    clause = _FACTS_IN_WORDS[facts[0]].format(left=left, right=right, whole=whole) if facts else ""
    return _unless(_watch_arithmetic(node, facts), clause)


def _watch_arithmetic(node: Node, facts: Sequence[Fact]) -> HarmlessIf | None:
    symbol, kind = node.operator[:1], node.type
    if not facts or symbol not in _ARITHMETIC or node.operator == "**":
        return None
    if not _INTEGER.fullmatch(kind) or node.raw.get("function"):
        return None
    name, fits = f"{_ARITHMETIC[symbol][0]}_{kind}", _ARITHMETIC[symbol][1]
    wrapping = "unchecked " * (node.tree.version >= (0, 8, 0))
    noted = (
        f"(a == 0 ? {_noted(Fact.LEFT_IS_ZERO)} : 0) | (b == 1 ? {_noted(Fact.RIGHT_IS_ONE)} : 0) | "
        f"(b == 0 ? {_noted(Fact.RIGHT_IS_ZERO)} : {_noted(Fact.RIGHT_IS_NOT_ZERO)}) | "
        f"(({fits}) ? {_noted(Fact.FITS)} : 0)"
    )
    result = "" if symbol in "/%" else f"{kind} r = a {symbol} b; "
    body = f"{wrapping}{{ {result}seen(n, {noted}); }} return b;"
    before = _helper(f"before_{name}", f"{kind} b, {kind} a", kind, body)
    if node.kind == "BinaryOperation" and node.operator == symbol:
        is_unchecked = bool(node.enclosing("UncheckedBlock"))
        own = f"{'wrapping' if is_unchecked else 'checked'}_{name}"
        parameters, operands = _operands(node, kind)
        body = f"before_{name}(b, a, n); {wrapping * is_unchecked}{{ return a {symbol} b; }}"
        return _rule(node, _call(own, *operands), [before, _helper(own, parameters, kind, body)], *facts)
    target = node.child("leftHandSide") or node.child("subExpression")
    if not (target and is_plain_read(target)):
        return None
    if node.kind == "Assignment":
        value = node["rightHandSide"]
        return _rule(value, _call(f"before_{name}", value.span, target.text), [before], *facts)
    if node.operator == symbol * 2 and node.parent_kind == "ExpressionStatement":
        return _rule(
            node, (target.span, f" {symbol}= ", *_call(f"before_{name}", "1", target.text)), [before], *facts
        )
    return None


def never_overflows(statement: Node) -> HarmlessIf | None:
    """For adding or removing `unchecked`."""
    return all_of(arithmetic_has(node, Fact.FITS) for node in statement.walk() if _can_overflow(node))


def can_be_dropped(expression: Node) -> HarmlessIf | None:
    """For not evaluating an expression at all: it must change nothing, and not revert."""
    if not changes_nothing(expression):
        return None
    risks = [node for node in expression.walk() if may_revert_at(node)]
    calls = HarmlessIf(drops_calls=any(map(is_real_call, risks)), unless=f"{code(expression.text)} reverts")
    if all(node.kind == "BinaryOperation" and node.operator in _ARITHMETIC for node in risks):
        return all_of(arithmetic_has(node, Fact.FITS) for node in risks)
    # Counting is slow, so it is kept for checks. A dropped number nearly always differs anyway.
    enter, leave = _call("enter"), _call("leave")
    if expression.parent and expression.parent.kind == "ExpressionStatement":
        is_loop_step = expression.parent.role in ("loopExpression", "initializationExpression")
        pieces = (*enter, "; ", expression.span, "; ", *leave)
        return None if is_loop_step else all_of([calls, _rule(expression, pieces, [], Fact.COMPLETED)])
    if expression.type != "bool":
        return None
    helper = _helper("leave_with", "bool a", "bool", "leave(n); return a;")
    pieces = ("(", *enter, " && ", *_call("leave_with", expression.span), ")")
    return all_of([calls, _rule(expression, pieces, [helper], Fact.COMPLETED)])


def modifier_passes(invocation: Node) -> HarmlessIf | None:
    """For removing a modifier: every call of the function gets as far as its body."""
    slot = slot_for(invocation, invocation.span)
    if not (isinstance(slot, FunctionSlot) and invocation.parent and changes_nothing(invocation)):
        return None
    # The function's slot counts the way in.
    brace = Span(start := invocation.parent["body"].span.start, start + 1)
    condition = Condition(
        Watch(invocation.source.path, slot, brace, (" ", *_call("leave"), ";")), (Fact.COMPLETED,)
    )
    name = invocation["modifierName"].name.rpartition(".")[2]
    return HarmlessIf((condition,), True, name, f"{code(invocation.text)} refuses a call")


def is_plain_read(node: Node) -> bool:
    """Whether it can be evaluated once more, or not at all, with no one the wiser."""
    return changes_nothing(node) and never_reverts(node)


def has_value(value: Node, number: int) -> HarmlessIf | None:
    bare, kind = value.bare, value.located_type
    if bare.operator == "!" and not bare.raw.get("function"):
        return has_value(bare["subExpression"], 1 - number)
    if is_comparison(bare):
        return same_answer(bare, lambda _: bool(number))
    if not _VALUE_TYPE.fullmatch(kind) or value.raw.get("isPure") or number not in (0, 1):
        return None
    is_zero = {"bool": "!a", "address": "a == address(0)"}.get(kind, "a == 0")
    is_one = "a" if kind == "bool" else "a == 1" if _INTEGER.fullmatch(kind) else "false"
    body = f"seen(n, {is_zero} ? {_noted(Fact.ZERO)} : {is_one} ? {_noted(Fact.ONE)} : 0); return a;"
    helper = _helper(f"value_{kind}", f"{kind} a", kind, body)
    rule = _rule(value, _call(f"value_{kind}", value.span), [helper], Fact.ONE if number else Fact.ZERO)
    state = ("true", "false")[number] if kind == "bool" else f"not {number}"
    return _unless(rule, f"{code(value.text)} is {state}")


def _can_overflow(node: Node) -> bool:
    symbol = node.operator.removesuffix("=") if node.kind == "Assignment" else node.operator
    is_signed_division = symbol == "/" and node.type.startswith("int")
    return node.constant is None and (symbol in ("+", "-", "*", "**", "++", "--") or is_signed_division)


def _operand_type(node: Node) -> str:
    is_built_in = node.kind == "BinaryOperation" and not node.raw.get("function")
    return str(node.raw["commonType"]["typeString"]) if is_built_in else ""


def _operands(node: Node, kind: str) -> tuple[str, list[Span]]:
    """The parameters a and b, and their arguments. Without via-IR, solc evaluates the right operand first."""
    spans = [node["leftExpression"].span, node["rightExpression"].span]
    return (f"{kind} a, {kind} b", spans) if node.tree.via_ir else (f"{kind} b, {kind} a", spans[::-1])


def _call(function: str, *arguments: Span | str) -> tuple[Piece, ...]:
    """The watch's number goes last, where it takes no stack while the other arguments are evaluated."""
    listed = (piece for argument in arguments for piece in (argument, ", "))
    return Blank.LIBRARY, f".{function}(", *listed, Blank.NUMBER, ")"


def _helper(name: str, parameters: str, result: str, body: str) -> str:
    """It is recursive in name only, like the other functions in the switch's library."""
    arguments = ", ".join(parameter.split()[-1] for parameter in parameters.split(","))
    header = f"function {name}({parameters}, uint256 n) internal pure returns ({result})"
    return f"{header} {{ if (n == 0) {name}({arguments}, n); {body} }}"


def _noted(fact: Fact) -> str:
    return f"uint256({fact.value})"


def _unless(rule: HarmlessIf | None, clause: str) -> HarmlessIf | None:
    return rule and copy.replace(rule, unless=clause)


def _rule(
    node: Node,
    pieces: Sequence[Piece],
    helpers: Sequence[str],
    *harmless: Fact,
    reversed_on: int = 0,
    runs_mutant: frozenset[str] | None = None,
) -> HarmlessIf | None:
    if not (slot := innermost_slot(node)):
        return None
    watch = Watch(node.source.path, slot, node.span, tuple(pieces), tuple(helpers), runs_mutant)
    return HarmlessIf((Condition(watch, harmless, reversed_on),))
