"""What some files and all their imports declare: the names that an operator can put in place of another."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_BULK = {"Block", "ParameterList", "StructuredDocumentation"}
_DECLARED_TYPE = re.compile(r"t_(?:enum|struct|userDefinedValueType)\$_.*_\$(\d+)")


class Variable(NamedTuple):
    name: str
    type_identifier: str
    is_constant: bool = False
    is_private: bool = False

    @classmethod
    def of(cls, raw: Mapping[str, Any]) -> Variable:
        kind = raw["typeDescriptions"]["typeIdentifier"]
        return cls(raw["name"], kind, raw["constant"], raw["visibility"] == "private")


@dataclass
class Declared:
    """Each table goes by solc's id for the declaration."""

    enum_members: dict[int, list[str]] = field(default_factory=dict)
    variables: dict[int, list[Variable]] = field(default_factory=dict)  # of a contract, a struct or a file
    functions: dict[int, str] = field(default_factory=dict)
    underlying_types: dict[int, str] = field(default_factory=dict)  # of user-defined value types


def type_id(type_identifier: str) -> int:
    """The id of the enum, struct or value type that this is; zero for any other type."""
    return int(found[1]) if (found := _DECLARED_TYPE.match(type_identifier)) else 0


def without_bulk(raw: dict[str, Any]) -> dict[str, Any] | None:
    """A hook for reading JSON. Whole ASTs of every import could take hundreds of megabytes."""
    return None if raw.get("nodeType") in _BULK else raw


def read_declared(asts: Iterable[Mapping[str, Any]]) -> Declared:
    declared, pending = Declared(), list(asts)
    while pending:
        raw = pending.pop()
        match raw["nodeType"]:
            case "EnumDefinition":
                declared.enum_members[raw["id"]] = [member["name"] for member in raw["members"]]
            case "FunctionDefinition":
                declared.functions[raw["id"]] = raw["name"]
            case "UserDefinedValueTypeDefinition":
                declared.underlying_types[raw["id"]] = raw["underlyingType"]["typeDescriptions"]["typeString"]
            case "SourceUnit" | "ContractDefinition" | "StructDefinition":
                parts = raw.get("nodes") or raw.get("members", ())
                variables = (part for part in parts if part["nodeType"] == "VariableDeclaration")
                declared.variables[raw["id"]] = list(map(Variable.of, variables))
                pending += parts
    return declared
