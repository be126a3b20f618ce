"""What a statement reads and writes, and so whether its order with another can matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from core.solidity.ast import Node
from core.solidity.effects import is_real_call, root_variable, written_by

_LOCATIONS = ("storage", "memory")


class Access(NamedTuple):
    """A place that is read or written. An empty part could be anything."""

    location: str  # "storage", "memory", or "variable" for a variable's own value
    variable: str = ""  # unknown behind a pointer
    container: str = ""  # the type of the struct, array or mapping that holds a single value
    key: str = ""  # that value's field, or its index if that is constant

    def may_overlap(self, other: "Access") -> bool:
        return all(not (mine and its) or mine == its for mine, its in zip(self, other, strict=True))


_ANYWHERE = Access("")


@dataclass(frozen=True)
class Effects:
    """Of one statement."""

    used: frozenset[Access]  # read or written
    written: frozenset[Access]
    calls: bool
    emits: bool

    @classmethod
    def of(cls, statement: Node) -> "Effects":
        nodes = list(statement.walk())
        targets = (part for node in nodes if (target := written_by(node)) for part in _parts(target))
        return cls(
            frozenset(access for node in nodes for access in _accesses(node)),
            frozenset(access for target in targets for access in _accesses(target) or [_ANYWHERE]),
            any(map(is_real_call, nodes)),
            statement.kind == "EmitStatement",
        )

    def commutes_with(self, other: "Effects") -> bool:
        if self.calls or other.calls or (self.emits and other.emits):
            return False
        return not (self._disturbs(other) or other._disturbs(self))

    def _disturbs(self, other: "Effects") -> bool:
        return any(written.may_overlap(used) for written in self.written for used in other.used)


def _parts(target: Node) -> Iterator[Node]:
    """Of a tuple, however deep."""
    if target.kind != "TupleExpression":
        yield target
    for component in target.children("components"):
        yield from _parts(component)


def _accesses(node: Node) -> list[Access]:
    """Those of the node itself, and not of its operands."""
    found = [Access("variable", node.name)] if node.kind == "Identifier" else []
    base = node.child("baseExpression") or (node.child("expression") if node.kind == "MemberAccess" else None)
    if base and node.raw.get("referencedDeclaration") and base.type.startswith("type("):
        found.append(Access("variable", node.name))  # as in `Base.total`
    if base and (location := _location_of(base)):
        index = node.child("indexExpression")
        key = node.name or ("" if index is None or index.constant is None else str(index.constant))
        found.append(Access(location, _variable_of(base, location), base.type, key))
    # A struct or an array is copied whole, unless only a part of it is picked.
    is_picked_from = node.role == "baseExpression" or node.parent_kind == "MemberAccess"
    if (location := _location_of(node)) and not is_picked_from:
        found.append(Access(location, _variable_of(node, location)))
    return found


def _location_of(node: Node) -> str:
    if node.type.startswith("mapping"):
        return "storage"
    words = node.located_type.removesuffix(" ref").removesuffix(" pointer")
    return next((location for location in _LOCATIONS if words.endswith(f" {location}")), "")


def _variable_of(node: Node, location: str) -> str:
    """The state variable that the node is a part of. Any memory could go by several names."""
    root = root_variable(node)
    # A name that is declared in another file can only be an inherited state variable.
    is_state = root.kind == "Identifier" and (not root.declaration or root.declaration.raw["stateVariable"])
    return root.name if location == "storage" and is_state and _location_of(root) == "storage" else ""
