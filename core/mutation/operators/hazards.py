"""Operators that bring in the classic bugs of smart contracts."""

import re
from collections.abc import Iterator

from core.mutation.operators import watches
from core.mutation.operators.base import Change, operator
from core.mutation.stakes import REENTRANCY_LOCK
from core.mutation.subject import Doubt, Topic
from core.solidity.ast import Node
from core.solidity.effects import root_variable, written_by
from core.solidity.overflow import cannot_overflow, operands_of
from core.solidity.source import Edit, Span

_EXTERNAL = re.compile(
    r"t_function_(?:external|barecall|baredelegatecall|send|transfer|creation)_(?:non)?payable"
)
# A function from another file has no body here, so its name has to tell.
_SOUNDS_EXTERNAL = re.compile(r"safeTransfer|safeApprove|forceApprove|sendValue|function\w*Call|_?safeMint")


@operator(
    "unchecked-mutation",
    "UncheckedBlock",
    "ExpressionStatement",
    "Return",
    "VariableDeclarationStatement",
    example=("x -= y;", "unchecked { x -= y; }"),
    topic=Topic.OVERFLOW,
)
def unchecked(node: Node) -> Iterator[Change]:
    """Adds or removes `unchecked` around arithmetic that could overflow."""
    risky = [part for part in node.walk() if _may_overflow(part)]
    if node.tree.version >= (0, 8, 0) and risky and (text := _with_other_checking(node)):
        is_plausible = node.kind != "UncheckedBlock" and any(map(_caller_could_overflow, risky))
        change = Change(((node, Edit(node.statement_span, text)),), harmless_if=watches.never_overflows(node))
        yield change.doubted(None if is_plausible else Doubt.OVERFLOW)


def _with_other_checking(node: Node) -> str:
    text = node.source[node.statement_span]
    if node.kind == "UncheckedBlock":
        return text.removeprefix("unchecked").lstrip()
    if node.enclosing("UncheckedBlock") or node.role in ("loopExpression", "initializationExpression"):
        return ""
    if node.kind != "VariableDeclarationStatement":
        return f"unchecked {{ {text} }}" if node.role == "statements" else f"{{ unchecked {{ {text} }} }}"
    if len(node.raw["declarations"]) == 1 and (variable := node.children("declarations")[0]).is_integer:
        return f"{variable.text}; unchecked {{ {variable.name} = {node['initialValue'].text}; }}"
    return ""


def _caller_could_overflow(operation: Node) -> bool:
    """With an ordinary number: by taking too much from a stored one, or by adding to a narrow one."""
    _, operand = operands_of(operation)
    given = operand and root_variable(operand).declaration
    if not (given and given.parent and given.parent.role == "parameters"):
        return False
    return operation.operator == "-=" or not operation.type.endswith("256")


def _may_overflow(node: Node) -> bool:
    symbol = node.operator.removesuffix("=") if node.kind == "Assignment" else node.operator
    if symbol not in ("+", "-", "*", "**", "++", "--") or not node.is_integer or node.constant is not None:
        return False
    # Nothing counts to 2**256 in ones.
    _, step = operands_of(node)
    counts = symbol == "++" or (symbol == "+" and step is not None and step.constant == 1)
    return not (counts and node.type == "uint256") and not cannot_overflow(node)


@operator(
    "storage-to-memory-mutation",
    "VariableDeclarationStatement",
    example=("User storage u = users[i];", "User memory u = users[i];"),
)
def storage_to_memory(node: Node) -> Iterator[Change]:
    """Makes a storage pointer a copy, so that writes through it are lost."""
    for variable in node.children("declarations"):
        if variable.raw["storageLocation"] != "storage" or not node.parent:
            continue
        # A copy that is only read gives the same values.
        roots = (root_variable(target) for part in node.parent.walk() if (target := written_by(part)))
        if any(root.raw.get("referencedDeclaration") == variable.raw["id"] for root in roots):
            start = node.source.code.index(b"storage", variable["typeName"].span.end)
            yield Change(((node, Edit(Span(start, start + len("storage")), "memory")),))


@operator(
    "late-state-write-mutation",
    "Block",
    example=("owed[to] = 0; to.call{value: x}(data);", "to.call{value: x}(data); owed[to] = 0;"),
    topic=Topic.REENTRY,
)
def late_state_write(node: Node) -> Iterator[Change]:
    """Moves a write to storage after the next external call, which opens the door to reentrancy."""
    function = node.enclosing("FunctionDefinition")
    if function and function.raw["kind"] == "constructor":
        return  # the contract has no code yet, so nothing can reenter it
    modifiers = function.children("modifiers") if function else []
    is_locked = any(REENTRANCY_LOCK.search(modifier["modifierName"].name) for modifier in modifiers)
    statements, source = node.children("statements"), node.source
    writes = [index for index, statement in enumerate(statements) if _writes_state(statement)]
    calls = [i for i, s in enumerate(statements) if writes and s.kind != "Return" and _calls_out(s, set())]
    for index in writes:
        if index in calls or not (later := [call for call in calls if call > index]):
            continue
        write, following = statements[index].statement_span, statements[index + 1].span.start
        end = statements[later[0]].statement_span.end
        gap = source[Span(write.end, following)]
        moved = (
            source[Span(following, end)] + (gap if gap.isspace() else gap[gap.rfind("\n") :]) + source[write]
        )
        yield Change(
            ((statements[index], Edit(Span(write.start, end), moved)),),
            doubt=Doubt.LOCKED if is_locked else None,
        )


def _writes_state(statement: Node) -> bool:
    target = statement.kind == "ExpressionStatement" and written_by(statement["expression"])
    if not target:
        return False
    root = root_variable(target)
    if root.kind != "Identifier":
        return False
    # A name declared in another file can only be an inherited state variable.
    variable = root.declaration
    is_state = variable is None or (variable.raw["stateVariable"] and not variable.is_immutable)
    return bool(is_state or (root.span != target.span and root.located_type.endswith("pointer")))


def _calls_out(code: Node, visited: set[int]) -> bool:
    for call in (node for node in code.walk() if node.kind == "FunctionCall"):
        callee = call["expression"]
        if _EXTERNAL.match(callee.raw["typeDescriptions"]["typeIdentifier"]) or _SOUNDS_EXTERNAL.match(
            callee.name
        ):
            return True
        function = callee.declaration
        if function and function.child("body") and function.raw["id"] not in visited:
            visited.add(function.raw["id"])
            if _calls_out(function["body"], visited):
                return True
    return False
