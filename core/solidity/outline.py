"""A summary of every declaration in a build: what it refers to, calls, creates and observes.

It comes from the references that solc resolved. The AST of a whole test suite is too large to keep, so
each file's is read once and dropped.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from core.solidity.ast import Node, Tree
from core.solidity.effects import only_checks
from core.solidity.keccak import selector_of
from core.solidity.observations import YUL_CALLS, Observation, is_most_of_the_gas, observation_at
from core.solidity.source import Span

NodeId = int  # solc's number for a node, made unique among the compilations of one build

_IDS_PER_COMPILATION = 2**40
_LOW_LEVEL_CALL = re.compile(r"t_function_bare(?:call|delegatecall|staticcall)_")
_TRANSFER = ("t_function_send_", "t_function_transfer_")
_EXTERNAL = ("t_function_external_", "t_function_declaration_")
_SIGNATURE = re.compile(r"[\w$]+\([\w$,()\[\]]*\)")
_CONTRACT_IN_TYPE = re.compile(r"t_contract\$_.*_\$(\d+)")
_OPERATIONS = {"BinaryOperation", "FunctionCall", "FunctionCallOptions", "MemberAccess", "YulFunctionCall"}
_ASSIGNED = ("declarations", "leftHandSide", "variables", "variableNames")
_LAST_PRECOMPILE = 0x100


class Place(NamedTuple):
    """Where a declaration starts. Unlike its id, this is the same in every run of solc."""

    path: str
    offset: int


class Origin(NamedTuple):
    """What an expression is made of, through local addresses but not through calls."""

    literals: frozenset[str]
    variables: frozenset[NodeId]
    is_plain: bool  # it is just one literal or one name


class ExternalCall(NamedTuple):
    """A call of another contract's function by its name, or any other mention of its selector."""

    function: NodeId
    is_called: bool = False
    first_argument: Origin | None = None  # only if that is a string
    is_result_used: bool = True
    is_gas_limited: bool = False


class LowLevelCall(NamedTuple):
    """A call that does not name its function: `call`, `send`, `transfer`, or one in assembly."""

    target: Origin
    has_data: bool
    is_gas_limited: bool


@dataclass(eq=False)
class Declaration:
    """A function, modifier, variable or type; or the arguments that a contract gives to a base."""

    place: Place
    name: str
    # function, constructor, receive, fallback, modifier, variable, immutable, constant, base or type
    kind: str
    contract: NodeId | None
    span: Span  # with its documentation, which can hold a test's settings
    body: Span | None
    selector: str
    parameter_count: int
    is_virtual: bool  # it overrides, or can be overridden
    value: Origin | None  # what a variable starts as
    only_checks: bool  # it is a modifier that does nothing but decide whether the function runs
    references: set[NodeId] = field(default_factory=set)
    creates: set[NodeId] = field(default_factory=set)
    external_calls: list[ExternalCall] = field(default_factory=list)
    low_level_calls: list[LowLevelCall] = field(default_factory=list)
    selectors: set[str] = field(default_factory=set)  # those that its literals could stand for
    signatures: dict[str, str] = field(default_factory=dict)  # strings such as "f(uint256)", with selectors
    conversions: list[tuple[NodeId, Origin]] = field(default_factory=list)  # to a contract, from an address
    observes: Observation = Observation.NONE


@dataclass(eq=False)
class Contract:
    path: str
    name: str
    is_deployable: bool
    bases: list[NodeId]  # itself first, then in the order of overriding
    members: list[Declaration]


@dataclass
class Outline:
    declarations: dict[NodeId, Declaration] = field(default_factory=dict)
    contracts: dict[NodeId, Contract] = field(default_factory=dict)


def read_outline(compilations: Iterable[Iterable[Tree]]) -> Outline:
    outline = Outline()
    for number, trees in enumerate(compilations):
        reader = _Reader(outline, number * _IDS_PER_COMPILATION)
        for tree in trees:
            reader.read(tree)
    return outline


class _Reader:
    def __init__(self, outline: Outline, first_id: NodeId) -> None:
        self._outline = outline
        self._first_id = first_id

    def read(self, tree: Tree) -> None:
        for node in tree.root.children("nodes"):
            if node.kind == "ContractDefinition":
                self._read_contract(node)
            elif node.kind not in ("PragmaDirective", "ImportDirective"):
                self._read_declaration(node, None)

    def _read_contract(self, node: Node) -> None:
        own = self._first_id + node.raw["id"]
        members = (*node.children("baseContracts"), *node.children("nodes"))
        self._outline.contracts[own] = Contract(
            node.source.path,
            node.name,
            is_deployable=node.raw["contractKind"] != "interface" and not node.raw.get("abstract"),
            bases=[self._first_id + base for base in node.raw["linearizedBaseContracts"]],
            members=[self._read_declaration(member, own) for member in members],
        )

    def _read_declaration(self, node: Node, contract: NodeId | None) -> Declaration:
        body, value = node.child("body"), node.child("value")
        documentation = node["documentation"] if isinstance(node.raw.get("documentation"), dict) else node
        declaration = self._outline.declarations[self._first_id + node.raw["id"]] = Declaration(
            Place(node.source.path, node.span.start),
            node.name,
            _kind(node),
            contract,
            Span(documentation.span.start, node.span.end),
            body.span if body else None,
            selector=node.raw.get("functionSelector", ""),
            parameter_count=len(node.raw.get("parameters", {}).get("parameters", ())),
            is_virtual=bool(
                node.raw.get("virtual") or node.raw.get("baseFunctions") or node.raw.get("overrides")
            ),
            value=self._origin(value) if value else None,
            only_checks=node.kind == "ModifierDefinition" and only_checks(node),
        )
        nodes = list(node.walk())
        for part in nodes:
            self._note_names(part, declaration)
            if part.kind in ("Literal", "YulLiteral"):
                _note_literal(part, declaration)
            elif part.kind in _OPERATIONS:
                declaration.observes |= observation_at(part, nodes)
                self._note_call(part, declaration)
        return declaration

    def _note_names(self, node: Node, declaration: Declaration) -> None:
        if node.kind == "NewExpression":
            declaration.creates.update(self._contract_in(node["typeName"]))
        for named in self._named_by(node):
            is_selector = node.parent is not None and node.parent.name == "selector"
            if is_selector or node.type_identifier.startswith(_EXTERNAL):
                declaration.external_calls.append(self._external_call(named, node))
            # A variable that holds an external function has such a type too, and a getter runs its value.
            if not (node.kind == "MemberAccess" and node.type_identifier.startswith(_EXTERNAL)):
                declaration.references.add(named)

    def _note_call(self, node: Node, declaration: Declaration) -> None:
        if node.kind == "MemberAccess" and node.name in ("creationCode", "runtimeCode"):
            declaration.creates.update(self._contract_in(node["expression"]))
        elif node.opcode in YUL_CALLS:
            gas, target, *_, size, _, _ = node.children("arguments")
            if target.number is None or target.number > _LAST_PRECOMPILE:
                call = LowLevelCall(self._origin(target), size.number != 0, not is_most_of_the_gas(gas))
                declaration.low_level_calls.append(call)
        elif node.kind == "FunctionCall" and node.raw["kind"] == "typeConversion":
            (argument,) = node.children("arguments")
            declaration.conversions += ((to, self._origin(argument)) for to in self._contract_in(node))
            if argument.type.startswith("type(library"):  # forge deploys it
                declaration.creates.update(self._contract_in(argument))
        elif node.kind == "FunctionCall":
            callee, arguments = node["expression"], node.children("arguments")
            if callee.type_identifier.startswith(_TRANSFER):
                declaration.low_level_calls.append(LowLevelCall(self._origin(callee), False, True))
            elif _LOW_LEVEL_CALL.match(callee.type_identifier):
                has_data = not (arguments and arguments[0].raw.get("hexValue") == "")
                declaration.low_level_calls.append(
                    LowLevelCall(self._origin(callee), has_data, _limits_gas(callee))
                )

    def _external_call(self, function: NodeId, name: Node) -> ExternalCall:
        callee = name.parent if name.parent and name.parent.kind == "FunctionCallOptions" else name
        call = callee.parent
        if not (call and call.kind == "FunctionCall" and callee.role == "expression"):
            return ExternalCall(function)
        first = next(iter(call.children("arguments")), None)
        text = self._origin(first) if first and "string" in first.type else None
        return ExternalCall(
            function, True, text, call.parent_kind != "ExpressionStatement", _limits_gas(callee)
        )

    def _named_by(self, node: Node) -> Iterator[NodeId]:
        raw = node.raw
        # A user-defined operator has its function under "function".
        for number in raw.get("referencedDeclaration"), raw.get("function"):
            if isinstance(number, int) and number >= 0:
                yield self._first_id + number
        for reference in raw.get("externalReferences", ()):
            yield self._first_id + reference["declaration"]

    def _contract_in(self, node: Node) -> list[NodeId]:
        found = _CONTRACT_IN_TYPE.search(node.type_identifier)
        return [self._first_id + int(found[1])] if found and "t_array" not in node.type_identifier else []

    def _origin(self, expression: Node) -> Origin:
        nodes = list(expression.walk(into=_passes_its_value_on))
        nodes += (
            part
            for node in list(nodes)
            for value in _assigned_to(node)
            for part in value.walk(into=_passes_its_value_on)
        )
        literals = {str(node.raw.get("value")) for node in nodes if node.kind.endswith("Literal")}
        variables = {named for node in nodes for named in self._named_by(node)}
        if block := expression.kind.startswith("Yul") and expression.enclosing("InlineAssembly"):
            places = {node.raw["src"] for node in nodes}
            references = block.raw["externalReferences"]
            variables |= {self._first_id + r["declaration"] for r in references if r["src"] in places}
        owner = expression["expression"].type if expression.kind == "MemberAccess" else ""
        is_plain = expression.kind in ("Literal", "Identifier") or owner.startswith(("type(", "module "))
        return Origin(frozenset(literals), frozenset(variables), is_plain)


def _assigned_to(name: Node) -> Iterator[Node]:
    """The values that the function around a name gives to that variable."""
    is_address = name.kind == "YulIdentifier" or (name.kind == "Identifier" and name.type == "address")
    function = name.enclosing("FunctionDefinition", "ModifierDefinition") if is_address else None
    for node in function.walk() if function else ():
        if node.name == name.name and node.role in _ASSIGNED and node.parent:
            yield from filter(None, map(node.parent.child, ("initialValue", "rightHandSide", "value")))


def _passes_its_value_on(node: Node) -> bool:
    return node.kind != "FunctionCall" or node.raw["kind"] == "typeConversion" or node.is_call_of("keccak256")


def _kind(node: Node) -> str:
    if node.kind == "FunctionDefinition":
        return str(node.raw["kind"]).replace("freeFunction", "function")
    if node.kind == "VariableDeclaration":
        is_immutable = node.raw.get("mutability") == "immutable"
        return "constant" if node.raw["constant"] else "immutable" if is_immutable else "variable"
    return {"ModifierDefinition": "modifier", "InheritanceSpecifier": "base"}.get(node.kind, "type")


def _note_literal(node: Node, declaration: Declaration) -> None:
    text = node.raw.get("value") or ""
    if node.raw["kind"] == "string" and _SIGNATURE.fullmatch(text):
        declaration.signatures[text] = selector = selector_of(text.encode())
        declaration.selectors.add(selector)
    elif node.raw["kind"] == "hexString" or (node.raw["kind"] == "number" and text.startswith("0x")):
        # Assembly has a selector at either end of a word.
        digits = (text[2:] if node.raw["kind"] == "number" else node.raw["hexValue"]).replace("_", "").lower()
        if len(digits) > 4:
            declaration.selectors.update((digits[:8], digits[-8:].zfill(8)))


def _limits_gas(callee: Node) -> bool:
    if callee.kind != "FunctionCallOptions":
        # Before 0.7, the limit could also be set by `f.gas(n)(…)`.
        return callee.kind == "FunctionCall" and ".gas(" in callee.text
    options = dict(zip(callee.raw["names"], callee.children("options"), strict=True))
    return "gas" in options and not is_most_of_the_gas(options["gas"])
