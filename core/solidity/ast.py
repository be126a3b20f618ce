"""A thin view of solc's typed JSON AST."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

from core.solidity.declared import Declared
from core.solidity.source import Source, Span

LOOPS = ("ForStatement", "WhileStatement", "DoWhileStatement")
_ENDS_WITH_SEMICOLON = {
    "Break",
    "Continue",
    "DoWhileStatement",
    "EmitStatement",
    "ExpressionStatement",
    "PlaceholderStatement",
    "Return",
    "RevertStatement",
    "VariableDeclarationStatement",
}
_ENDS_WITH_A_BODY = {"ForStatement", "IfStatement", "WhileStatement"}
_LOCATION = re.compile(r" (?:storage|memory|calldata|pointer|ref|slice|payable)\b")


class Node:
    __slots__ = ("kind", "parent", "raw", "role", "source", "span", "tree")

    def __init__(self, raw: dict[str, Any], tree: Tree, parent: Node | None, role: str) -> None:
        self.raw = raw
        self.tree = tree
        self.source = tree.source
        self.parent = parent
        self.role = role  # the key under which the parent holds this node
        self.kind: str = raw["nodeType"]
        start, length, _ = map(int, raw["src"].split(":"))
        self.span = Span(start, start + length)

    def __getitem__(self, role: str) -> Node:
        return Node(self.raw[role], self.tree, self, role)

    def child(self, role: str) -> Node | None:
        return self[role] if self.raw.get(role) else None

    def children(self, role: str) -> list[Node]:
        return [Node(raw, self.tree, self, role) for raw in self.raw.get(role) or () if raw]

    @property
    def parts(self) -> list[Node]:
        """The nodes directly below this one, in any role."""
        return [
            Node(raw, self.tree, self, role)
            for role, value in self.raw.items()
            for raw in (value if isinstance(value, list) else (value,))
            if isinstance(raw, dict) and "nodeType" in raw
        ]

    def walk(self, into: Callable[[Node], bool] | None = None) -> Iterator[Node]:
        """This node and all below it, or only those below nodes that `into` accepts."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if not into or into(node):
                pending += node.parts

    def lineage(self) -> Iterator[Node]:
        """This node, then each ancestor."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def enclosing(self, *kinds: str) -> Node | None:
        return next((node for node in self.lineage() if node.kind in kinds), None)

    @property
    def parent_kind(self) -> str:
        return self.parent.kind if self.parent else ""

    @property
    def text(self) -> str:
        return self.source[self.span]

    @property
    def name(self) -> str:
        return str(self.raw.get("name") or self.raw.get("memberName") or "")

    @property
    def operator(self) -> str:
        return str(self.raw.get("operator", ""))

    @property
    def located_type(self) -> str:
        return str(self.raw.get("typeDescriptions", {}).get("typeString") or "")

    @property
    def type_identifier(self) -> str:
        """solc's internal name for the type, which also tells one built-in function from another."""
        return str(self.raw.get("typeDescriptions", {}).get("typeIdentifier") or "")

    @property
    def type(self) -> str:
        """The type without its data location or payability."""
        return _LOCATION.sub("", self.located_type)

    @property
    def is_integer(self) -> bool:
        return bool(re.fullmatch(r"u?int\d+|int_const .*", self.type))

    @property
    def is_immutable(self) -> bool:
        return self.raw.get("mutability") == "immutable"

    @property
    def constant(self) -> Fraction | None:
        """The value of a number literal, or of arithmetic on literals."""
        found = re.fullmatch(r"t_rational_(minus_)?(\d+)_by_(\d+)", self.type_identifier)
        return Fraction(int(found[2]), int(found[3])) * (-1 if found[1] else 1) if found else None

    @property
    def number(self) -> Fraction | int | None:
        """Like `constant`, but also for a number in assembly."""
        if self.kind == "YulLiteral" and self.raw["kind"] == "number":
            return int(self.raw["value"], 16 if "x" in self.raw["value"] else 10)
        return self.constant

    @property
    def bare(self) -> Node:
        """This expression without the parentheses around it."""
        node = self
        while node.is_parentheses:
            node = node.children("components")[0]
        return node

    @property
    def is_parentheses(self) -> bool:
        is_tuple = self.kind == "TupleExpression" and not self.raw["isInlineArray"]
        return is_tuple and len(self.raw["components"]) == 1

    @property
    def declaration(self) -> Node | None:
        """What a name refers to, if that is declared in the same file."""
        return self.tree.declarations.get(self.raw.get("referencedDeclaration") or 0)

    @property
    def statement_span(self) -> Span:
        """The span with its semicolon, which solc leaves out of most statements."""
        if self.kind in _ENDS_WITH_A_BODY:
            return Span(
                self.span.start,
                (self.child("falseBody") or self.child("trueBody") or self["body"]).statement_span.end,
            )
        if self.kind not in _ENDS_WITH_SEMICOLON:
            return self.span
        return Span(self.span.start, self.source.code.index(b";", self.span.end - 1) + 1)

    def is_call_of(self, builtin: str) -> bool:
        """Whether this calls the built-in, and not a function of the user's with the same name."""
        return self.kind == "FunctionCall" and self["expression"].type_identifier.startswith(
            f"t_function_{builtin}_"
        )

    @property
    def is_attached(self) -> bool:
        """Whether this is `x.f`, for a function that takes `x` as its first argument."""
        return self.kind == "MemberAccess" and bool(re.search("bound_to|attached_to", self.type_identifier))

    @property
    def opcode(self) -> str:
        """The name of the function, if this is a call in assembly."""
        return str(self.raw["functionName"]["name"]) if self.kind == "YulFunctionCall" else ""


class Tree:
    def __init__(
        self,
        raw: dict[str, Any],
        source: Source,
        version: tuple[int, ...],
        via_ir: bool = False,
        read_declared: Callable[[], Declared] = Declared,
    ) -> None:
        self._read_declared = read_declared
        self.source = source
        self.via_ir = via_ir
        self.version = version
        self.root = Node(raw, self, None, "")

    @property
    def declared(self) -> Declared:
        """In this file and its imports. The first use may run solc."""
        return self._read_declared()

    @cached_property
    def nodes(self) -> list[Node]:
        return sorted(self.root.walk(), key=lambda node: (node.span.start, -node.span.end))

    @cached_property
    def declarations(self) -> dict[int, Node]:
        return {
            node.raw["id"]: node
            for node in self.nodes
            if node.kind in ("VariableDeclaration", "FunctionDefinition", "ModifierDefinition")
        }
