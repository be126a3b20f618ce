"""The functions and variables of a source, as the plain values that stubs are rendered from."""

import re
from dataclasses import dataclass

from core.stubs.read.outline import OPERATOR_CALL

_BEFORE_NAME = re.compile(rf"(?:{OPERATOR_CALL}|\((?=\*)|[^()\[])*")

WEAK_ATTRIBUTE = "__attribute__((weak)) "
# A declaration that holds one of these is not valid C++.
C_ONLY_WORDS = {
    *("restrict", "static", "_Atomic", "_Bool", "new", "delete", "class", "this", "template", "namespace"),
    *("private", "public", "protected", "virtual", "operator", "friend", "try", "catch", "throw", "using"),
    *("typename", "export", "explicit", "mutable", "and", "or", "xor", "not"),
}


def declare(type_name: str, declarator: str) -> str:
    """Put a name into a type: `int (*)[3]` and `row` give `int (*row)[3]`."""
    if "utbot_support::" in type_name:
        # A C++ type with parentheses is wrapped in an alias, so the name goes after it.
        return f"{type_name} {declarator}"
    before = _BEFORE_NAME.match(type_name)
    assert before
    left = before[0].rstrip()
    return f"{left}{'' if left.endswith('*') else ' '}{declarator}{type_name[before.end() :]}"


@dataclass(frozen=True)
class Parameter:
    """A function's parameter, and how its stub records it and passes it to a handler."""

    name: str
    type: str
    # Its name and type in the history of calls. With no type, it is not recorded.
    field: str
    kept: str
    # Its type in a handler, and the expression that passes it on.
    passed: str
    argument: str
    # The pointer to record, where that is not a plain copy.
    address: str = ""
    is_output: bool = False


@dataclass(frozen=True, kw_only=True)
class Symbol:
    """What C functions and variables have in common."""

    name: str
    weak: bool
    # Whether a header that the stub includes already declares it.
    declared: bool
    # The linker's name, where an asm label makes it differ.
    label: str = ""


@dataclass(frozen=True, kw_only=True)
class Variable(Symbol):
    type: str
    thread_local: bool
    alignment: str
    value: str

    @property
    def signature(self) -> str:
        return f"{'__thread ' if self.thread_local else ''}{declare(self.type, self.name)}"


@dataclass(frozen=True, kw_only=True)
class Function(Symbol):
    result: str
    # The result without its qualifiers; empty if the function gives nothing back.
    value_type: str
    # Holds the value that the stub returns.
    variable: str
    # Holds its calls and its script.
    state: str
    assignable: bool
    parameters: tuple[Parameter, ...]
    variadic: bool
    returns: bool
    # A function-like macro has the same name, so the name needs parentheses.
    shadowed: bool
    # The body is an inline one in a header; the source only emits its symbol.
    inline: bool

    @property
    def signature(self) -> str:
        parameters = [declare(parameter.type, parameter.name) for parameter in self.parameters]
        listed = ", ".join([*parameters, "..."] if self.variadic else parameters) or "void"
        return declare(self.result, f"({self.name})({listed})" if self.shadowed else f"{self.name}({listed})")


@dataclass(frozen=True, kw_only=True)
class CppSymbol:
    """What C++ functions and variables have in common."""

    # The identifier that tests know it by.
    name: str
    # Its definition, as far as the body or the value.
    head: str
    weak: bool
    # Its own name in C++, with no scope.
    spelling: str = ""
    # For messages: its file, its line and its full name.
    place: tuple[str, int, str] = ("", 0, "")

    @property
    def signature(self) -> str:
        return WEAK_ATTRIBUTE + self.head if self.weak else self.head


@dataclass(frozen=True, kw_only=True)
class CppVariable(CppSymbol):
    # What follows the head: ` = 1`, `{}` or nothing.
    initialiser: str


@dataclass(frozen=True, kw_only=True)
class CppFunction(CppSymbol):
    # An overload in another source may have the same `name`, but never this one.
    unique_name: str
    # For a member, the first is its object.
    parameters: tuple[Parameter, ...]
    variadic: bool
    returns: bool
    gives_value: bool
    # The result without its qualifiers. Empty if there is none, or if its type is private.
    value_type: str
    # The type of the `_symbolic` variable: that, or a wrapper from utbot.hpp.
    holder_type: str
    may_return_itself: bool
    # Whether `return {};` is sure to compile.
    has_zero_result: bool
    takes_handler: bool
    # For a constructor: one for each base and member.
    initialisers: tuple[str, ...]


AnySymbol = Function | Variable | CppVariable | CppFunction
