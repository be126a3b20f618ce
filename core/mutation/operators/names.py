"""Operators that put one name in place of another that is easily taken for it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from core.mutation.operators import watches
from core.mutation.operators.arithmetic import opposite_mode
from core.mutation.operators.base import Change, operator, replace
from core.solidity.ast import Node
from core.solidity.declared import Variable, type_id
from core.solidity.effects import root_variable, written_by
from core.solidity.source import Edit

_ROLE = re.compile(r"(?:^|_)ROLE(?:_|$)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+")
_COUNTERPARTS = [{"from", "to"}, {"sender", "recipient"}, {"owner", "spender"}, {"assets", "shares"}]
_VALUE_OR_MAPPING = re.compile(r"t_(?:u?int\d|address|bool|bytes\d|contract|mapping|userDefinedValueType)")


@operator("enum-member-mutation", "MemberAccess", example=("Status.Open", "Status.Closed"))
def enum_member(node: Node) -> Iterator[Change]:
    """Names the next member of the enum."""
    is_rounding = node.role == "arguments" and opposite_mode(node)  # which has an operator of its own
    if node["expression"].type.startswith("type(enum ") and not (is_rounding or _is_only_shown(node)):
        yield from _with_next_name(
            node, node.tree.declared.enum_members.get(type_id(node.type_identifier), [])
        )


@operator(
    "role-mutation", "Identifier", "MemberAccess", example=("onlyRole(ADMIN_ROLE)", "onlyRole(MINTER_ROLE)")
)
def role(node: Node) -> Iterator[Change]:
    """Names another role constant."""
    if _ROLE.search(node.name) and node.type == "bytes32" and not _is_only_shown(node):
        if node.kind == "Identifier":
            near = list(_state_variables(node))
        else:  # as in `Roles.ADMIN_ROLE`
            owner = node["expression"].raw.get("referencedDeclaration") or 0
            near = node.tree.declared.variables.get(owner, [])
        roles = (v.name for v in near if _ROLE.search(v.name) and v.type_identifier == node.type_identifier)
        yield from _with_next_name(node, list(dict.fromkeys(roles)))


def _with_next_name(node: Node, names: Sequence[str]) -> Iterator[Change]:
    if node.name in names and node.enclosing("FunctionDefinition", "ModifierDefinition"):
        text = node.text.removesuffix(node.name) + names[(names.index(node.name) + 1) % len(names)]
        yield replace(node, text).harmless(watches.same_equality(node, text))


@operator(
    "look-alike-mutation",
    "ExpressionStatement",
    "IfStatement",
    "Return",
    "VariableDeclarationStatement",
    example=("total += amount0;", "total += amount1;"),
)
def look_alike(node: Node) -> Iterator[Change]:
    """Reads another variable or field of the same type, whose name differs in one word."""
    code = node.child("condition") or node.child("expression") or node.child("initialValue")
    if code is None or (node.kind == "ExpressionStatement" and code.is_call_of("revert")):
        return
    parts = sorted(code.walk(), key=lambda part: (part.span.end, part.span.start))
    targets = [target for part in parts if (target := written_by(part))]
    # With a name that the statement has already, it would be `a < a` or `a = a`: no slip that anyone makes.
    named = {part.name for part in parts}
    for part in parts:
        if not any(part.span in (target.span, root_variable(target).span) for target in targets):
            others = (other for other in _same_type_as(part) if other not in named)
            if other := next((other for other in others if _look_alike(part.name, other)), ""):
                text = part.text.removesuffix(part.name) + other
                rule = (
                    watches.is_equal(part, text, part.located_type) if watches.is_plain_read(part) else None
                )
                yield replace(part, text).harmless(rule)
                return  # one for each statement is enough to show whether the tests tell the two apart


def _same_type_as(name: Node) -> list[str]:
    near: Iterable[Variable] = ()
    if not _VALUE_OR_MAPPING.match(name.type_identifier) or name.raw.get("isPure"):
        return []
    if name.kind == "MemberAccess" and (struct := type_id(name["expression"].type_identifier)):
        near = name.tree.declared.variables.get(struct, ())
    elif name.kind == "Identifier" and not name.name.isupper():
        function = name.enclosing("FunctionDefinition")
        is_pure = function and function.raw["stateMutability"] == "pure"
        near = (*_locals_before(name), *(() if is_pure else _state_variables(name)))
    return [v.name for v in near if v.type_identifier == name.type_identifier and not v.is_constant]


def _look_alike(one: str, other: str) -> bool:
    words, others = ([word.lower() for word in _WORD.findall(name)] for name in (one, other))
    different = [{a, b} for a, b in zip(words, others, strict=False) if a != b]
    return (
        len(words) == len(others)
        and len(different) == 1
        and (len(words) > 1 or different[0] in _COUNTERPARTS)
    )


def _locals_before(node: Node) -> Iterator[Variable]:
    """The nearest first."""
    for part in node.lineage():
        declared = (
            part["parameters"].children("parameters") if part.role == "nodes" and part.child("body") else []
        )
        if part.parent and part.role == "statements":
            earlier = [
                statement for statement in part.parent.children("statements") if statement.span < part.span
            ]
            declared = [
                local for statement in reversed(earlier) for local in statement.children("declarations")
            ]
        yield from (Variable.of(variable.raw) for variable in declared)


def _state_variables(node: Node) -> Iterator[Variable]:
    """Those that its contract declares or inherits, and its file's constants."""
    contract, variables = node.enclosing("ContractDefinition"), node.tree.declared.variables
    for index, base in enumerate(contract.raw["linearizedBaseContracts"] if contract else ()):
        yield from (variable for variable in variables.get(base, ()) if not (index and variable.is_private))
    yield from variables.get(node.tree.root.raw["id"], ())


def _is_only_shown(node: Node) -> bool:
    """The arguments of events and errors have mutants enough."""
    return node.enclosing("EmitStatement", "RevertStatement") is not None


@operator("swap-keys-mutation", "IndexAccess", example=("allowance[from][to]", "allowance[to][from]"))
def swap_keys(node: Node) -> Iterator[Change]:
    """Swaps two neighbouring keys of a mapping that have the same type."""
    inner = node["baseExpression"]
    if inner.kind == "IndexAccess" and inner.type.startswith("mapping") and not _is_only_shown(node):
        first, second = inner["indexExpression"], node["indexExpression"]
        if first.type == second.type:
            text = node.source.edited(
                [Edit(first.span, second.text), Edit(second.span, first.text)], node.span
            )
            yield replace(node, text).harmless(watches.are_equal(first, second))
