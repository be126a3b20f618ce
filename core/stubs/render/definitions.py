"""The C text of one symbol's stub: its definitions, and its declarations for the header."""

import re
from dataclasses import dataclass

from core.stubs.read.outline import identifiers
from core.stubs.read.symbols import C_ONLY_WORDS, CppSymbol, Function, Variable, declare
from core.stubs.render.managed_lines import first_line
from core.stubs.render.recording import c_declarations

_KLEE_BLOCK = """\
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {{
        firstTimeCall = 0;
        klee_make_symbolic(&{0}, sizeof({0}), "{0}");
    }}
#endif
"""


@dataclass(frozen=True)
class Rendered:
    # Each top-level definition, by the name that it defines.
    definitions: dict[str, str]
    declarations: list[str]


def owned_names(name: str) -> tuple[str, ...]:
    """Every name that the stub of a symbol may define."""
    return f"{name}_symbolic", f"{name}_symbolic_", f"{name}_symbolic_set", name


def render(symbol: Function | Variable | CppSymbol) -> Rendered:
    if isinstance(symbol, CppSymbol):
        return Rendered(symbol.definitions, symbol.declarations)
    weak = "__attribute__((weak)) " if symbol.weak else ""
    if isinstance(symbol, Variable):
        value = f" = {symbol.value}" if symbol.value else ""
        return Rendered(
            {symbol.name: f"{weak}{symbol.alignment}{symbol.signature}{value};"}, _prototype(symbol)
        )
    if symbol.inline:
        return Rendered({symbol.name: f"extern {symbol.signature};"}, [])
    variable, setter = symbol.variable, f"{symbol.name}_symbolic_set"
    definitions, declarations = {}, []
    if symbol.value_type:
        definitions[variable] = f"{weak}{declare(symbol.value_type, variable)};"
        declarations.append(f"extern {declare(symbol.value_type, variable)};")
        if not symbol.assignable:
            head = f"void {setter}({declare(symbol.value_type, 'value')})"
            definitions[setter] = (
                f"{weak}{head} {{\n    __builtin_memcpy(&{variable}, &value, sizeof({variable}));\n}}"
            )
            declarations.append(f"{head};")
    body = f"{first_line(symbol.name)}\n{_body(symbol, variable)}"
    definitions[symbol.name] = f"{weak}{symbol.signature} {{\n{body}}}"
    return Rendered(definitions, declarations + _prototype(symbol) + c_declarations(symbol))


def _body(function: Function, variable: str) -> str:
    if function.value_type:
        return f"{_KLEE_BLOCK.format(variable)}    return {variable};\n"
    return "" if function.returns else "    __builtin_abort();\n"


def _prototype(symbol: Function | Variable) -> list[str]:
    if symbol.declared or symbol.name == "main":
        return []
    line = symbol.signature + (f' __asm__("{symbol.label}")' if symbol.label else "")
    if isinstance(symbol, Variable):
        line, variable_length = f"extern {line}", False
    else:
        line = line if symbol.returns else f"__attribute__((noreturn)) {line}"
        variable_length = bool(re.search(r"\[[^\]]*[^\d\]]", line))
    if variable_length or identifiers(line) & C_ONLY_WORDS:
        return ["#ifndef __cplusplus", f"{line};", "#endif"]
    return [f"{line};"]
