"""What a statement reads and writes, and so whether its order with another can matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from core.solidity.ast import Node
from core.solidity.effects import is_handed_memory, is_real_call, root_variable, written_by

_LOCATIONS = ("storage", "memory")


class Access(NamedTuple):
    """A place that is read or written. An empty part could be anything."""

    location: str  # "storage" or "memory"; or "state" or "local", for the own value of such a variable
    variable: str = ""  # unknown behind a pointer
    container: str = ""  # the type of the struct, array or mapping that holds a single value
    key: str = ""  # that value's field, or its index if that is constant

    def may_overlap(self, other: Access) -> bool:
        return all(not (mine and its) or mine == its for mine, its in zip(self, other, strict=True))


_ANYWHERE = Access("")
_WORLD = frozenset([Access("state"), Access("storage")])  # all that a call of another contract can touch
_CHECKS = ("require", "assert")
_FIRST_BUILT_IN = 2**31  # solc gives these negative ids, which some versions print unsigned
_MAX_DEPTH = 4  # of internal calls


@dataclass(frozen=True)
class Effects:
    """Of some code. Reverting is none: it undoes the rest, in whichever order that ran."""

    used: frozenset[Access] = frozenset()  # read or written
    written: frozenset[Access] = frozenset()
    emits: bool = False

    @classmethod
    def of(cls, code: Node, depth: int = 0) -> Effects:
        parts = [_effects_at(node, depth) for node in code.walk()]
        return cls(
            frozenset(access for part in parts for access in (*part.used, *part.written)),
            frozenset(access for part in parts for access in part.written),
            any(part.emits for part in parts),
        )

    def is_independent_of(self, other: Effects) -> bool:
        """Whether the order of the two can change nothing but the order of their events."""
        return not (self._disturbs(other) or other._disturbs(self))

    def _disturbs(self, other: Effects) -> bool:
        return any(written.may_overlap(used) for written in self.written for used in other.used)


_ANYTHING = Effects(written=frozenset([_ANYWHERE]), emits=True)


def _effects_at(node: Node, depth: int) -> Effects:
    if node.kind == "InlineAssembly":
        return _ANYTHING
    if is_real_call(node):
        return _of_call(node, depth)
    targets = _parts(target) if (target := written_by(node)) else ()
    written = (access for part in targets for access in _accesses(part) or [_ANYWHERE])
    return Effects(frozenset(_accesses(node)), frozenset(written), node.kind == "EmitStatement")


def _of_call(call: Node, depth: int) -> Effects:
    if call.kind != "FunctionCall" or any(map(call.is_call_of, _CHECKS)):
        return Effects()  # a user-defined operator is pure
    callee = call["expression"]
    if call.is_call_of("arraypush") or call.is_call_of("arraypop"):
        return Effects(written=frozenset([Access("storage", _variable_of(callee["expression"], "storage"))]))
    function = callee.declaration
    if not (function and function.child("body") and callee.kind == "Identifier" and depth < _MAX_DEPTH):
        return _by_type(call)
    if function.raw.get("virtual") or function.raw["modifiers"]:
        return _by_type(call)
    body = Effects.of(function["body"], depth + 1)
    return Effects(_without_locals(body.used), _without_locals(body.written), body.emits)


def _without_locals(accesses: frozenset[Access]) -> frozenset[Access]:
    return frozenset(access for access in accesses if access.location != "local")


def _by_type(call: Node) -> Effects:
    kind = call["expression"].type_identifier.partition("$")[0]
    memory = frozenset([Access("memory")] if is_handed_memory(call) else [])
    if kind.endswith(("_pure", "_view")):
        return Effects(_WORLD if kind.endswith("_view") else frozenset(), memory)
    return Effects(written=_WORLD | memory, emits=True)


def _parts(target: Node) -> Iterator[Node]:
    """Of a tuple, however deep."""
    if target.kind != "TupleExpression":
        yield target
    for component in target.children("components"):
        yield from _parts(component)


def _accesses(node: Node) -> list[Access]:
    """Those of the node itself, and not of its operands."""
    found = []
    if node.kind == "Identifier" and not _names_no_variable(node):
        found.append(Access("state" if _is_in_storage(node) else "local", node.name))
    base = node.child("baseExpression") or (node.child("expression") if node.kind == "MemberAccess" else None)
    if base and node.raw.get("referencedDeclaration") and base.type.startswith("type("):
        found.append(Access("state", node.name))  # as in `Base.total`
    if base and base.type == "address":
        found.append(Access("storage", node.name))  # its balance or its code
    if base and (location := _location_of(base)):
        index = node.child("indexExpression")
        key = node.name or ("" if index is None or index.constant is None else str(index.constant))
        found.append(Access(location, _variable_of(base, location), base.type, key))
    if node.kind == "Assignment":
        return found  # its value is its target, which counts by itself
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
    is_state = root.kind == "Identifier" and _is_in_storage(root)
    return root.name if location == "storage" and is_state and _location_of(root) == "storage" else ""


def _is_in_storage(name: Node) -> bool:
    # A name that is declared in another file can only be an inherited state variable, or a constant.
    variable = name.declaration
    return not variable or bool(variable.raw.get("stateVariable") and not variable.raw["constant"])


def _names_no_variable(name: Node) -> bool:
    """As `msg`, `this`, a type or an event. A function's name could be a variable's."""
    is_built_in = not 0 <= (name.raw.get("referencedDeclaration") or 0) < _FIRST_BUILT_IN
    is_function = name.declaration is not None and name.declaration.kind == "FunctionDefinition"
    return is_built_in or is_function or name.type_identifier.startswith(("t_type$", "t_function_event_"))
