"""Finds the changes to a comparison that make no difference where it stands, or probably none."""

from core.mutation.subject import Doubt
from core.solidity.accesses import Effects
from core.solidity.ast import LOOPS, Node
from core.solidity.effects import changes_nothing, is_inert, written_by

TIES = ({"<", "<="}, {">", ">="})


def is_equivalent(comparison: Node, symbol: str) -> bool:
    if {comparison.operator, symbol} in TIES:
        return _picks_an_operand(comparison)
    return _ends_a_count(comparison, symbol) and _counts_from_zero_to_a_fixed_end(comparison)


def doubt_of(comparison: Node, symbol: str) -> Doubt | None:
    if _ends_a_count(comparison, symbol):
        return Doubt.COUNTER
    is_tie = {comparison.operator, symbol} in TIES
    return (
        Doubt.TIE
        if is_tie and comparison.role == "condition" and not _is_in_loop_header(comparison)
        else None
    )


def only_skips_zero(condition: Node) -> bool:
    """As `if (fee > 0) pay(fee);`, which saves gas where there is nothing to do."""
    branch = condition.parent
    if not branch or branch.kind != "IfStatement" or branch.child("falseBody"):
        return False
    if condition.operator not in (">", "!=") or condition["rightExpression"].constant != 0:
        return False
    body = branch["trueBody"]
    statements = body.children("statements") if body.kind == "Block" else [body]
    uses_it = any(node.text == condition["leftExpression"].text for node in body.walk())
    return uses_it and all(
        statement.kind in ("ExpressionStatement", "EmitStatement") for statement in statements
    )


def _is_in_loop_header(comparison: Node) -> bool:
    return comparison.parent_kind in LOOPS


def _picks_an_operand(comparison: Node) -> bool:
    """As `a < b ? a : b` and `if (a > b) a = b;` do. On a tie, either way gives the same."""
    choice = comparison.parent
    if not (choice and comparison.role == "condition" and is_inert(comparison)):
        return False
    if choice.kind == "Conditional":
        results = [choice["trueExpression"], choice["falseExpression"]]
    elif choice.kind == "IfStatement" and not choice.child("falseBody"):
        statements = choice["trueBody"].children("statements") or [choice["trueBody"]]
        is_assignment = len(statements) == 1 and statements[0].kind == "ExpressionStatement"
        if not is_assignment or statements[0]["expression"].operator != "=":
            return False
        results = statements[0]["expression"].parts
    else:
        return False
    return {result.bare.text for result in results} == {operand.bare.text for operand in comparison.parts}


def _ends_a_count(comparison: Node, symbol: str) -> bool:
    """Whether this makes `i != n` of `i < n`, in a loop that writes `i` only to add one."""
    if (comparison.operator, symbol, comparison.role) != ("<", "!=", "condition"):
        return False
    steps = _steps(comparison) if _is_in_loop_header(comparison) else []
    return len(steps) == 1 and _adds_one(steps[0])


def _steps(comparison: Node) -> list[Node]:
    assert comparison.parent
    parts = (part for part in comparison.parent.parts if part.role != "initializationExpression")
    writes = ((node, target) for part in parts for node in part.walk() if (target := written_by(node)))
    counter = comparison["leftExpression"].text
    return [
        node
        for node, target in writes
        if counter in (t.text for t in (target, *target.children("components")))
    ]


def _adds_one(step: Node) -> bool:
    return step.operator == "++" or (step.operator == "+=" and step["rightHandSide"].constant == 1)


def _counts_from_zero_to_a_fixed_end(comparison: Node) -> bool:
    loop, counter, end = comparison.parent, comparison["leftExpression"], comparison["rightExpression"]
    start = loop and loop.child("initializationExpression")
    if not (loop and start and counter.type.startswith("uint") and changes_nothing(end)):
        return False
    starts_it = [local.name for local in start.children("declarations")] == [counter.name]
    is_zero = not start.child("initialValue") or start["initialValue"].constant == 0
    # A step inside an inner loop could be taken twice in one turn.
    around_step = _steps(comparison)[0].enclosing(*LOOPS)
    is_once = around_step is not None and around_step.span == loop.span
    return starts_it and is_zero and is_once and Effects.of(loop).is_independent_of(Effects.of(end))
