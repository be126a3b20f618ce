"""The text of a C symbol's stub: its definitions, and its declarations for the header."""

import re

from core.stubs.read.outline import identifiers
from core.stubs.read.symbols import C_ONLY_WORDS, WEAK_ATTRIBUTE, Function, Variable, declare
from core.stubs.render import recording
from core.stubs.render.managed_lines import first_line
from core.stubs.variables import STATE_PREFIX, setter_name

_KLEE_BLOCK = """\
#ifdef KLEE_MODE
    static int firstTimeCall = 1;
    if (firstTimeCall == 1) {{
        firstTimeCall = 0;
        klee_make_symbolic(&{0}, sizeof({0}), "{0}");
    }}
#endif
"""


def definitions(symbol: Function | Variable) -> dict[str, str]:
    weak = WEAK_ATTRIBUTE if symbol.weak else ""
    if isinstance(symbol, Variable):
        value = f" = {symbol.value}" if symbol.value else ""
        return {symbol.name: f"{weak}{symbol.alignment}{symbol.signature}{value};"}
    if symbol.inline:
        return {symbol.name: f"extern {symbol.signature};"}
    variable, found = symbol.variable, {}
    if symbol.value_type:
        found[variable] = f"{weak}{declare(symbol.value_type, variable)};"
        if not symbol.assignable:
            copy = f"__builtin_memcpy(&{variable}, &value, sizeof({variable}));"
            found[setter_name(symbol.name)] = f"{weak}{_setter_head(symbol)} {{\n    {copy}\n}}"
    found[symbol.name] = (
        f"{weak}{symbol.signature} {{\n{first_line(symbol.name)}\n{_body(symbol, variable)}}}"
    )
    return found


def declarations(symbol: Function | Variable) -> list[str]:
    if isinstance(symbol, Variable):
        return _prototype(symbol)
    if symbol.inline:
        return []
    lines = []
    if symbol.value_type:
        lines.append(f"extern {declare(symbol.value_type, symbol.variable)};")
        if not symbol.assignable:
            lines.append(f"{_setter_head(symbol)};")
    return lines + _prototype(symbol) + _recording(symbol)


def _setter_head(function: Function) -> str:
    return f"void {setter_name(function.name)}({declare(function.value_type, 'value')})"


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


def _recording(function: Function) -> list[str]:
    name, value, parameters = function.name, function.value_type, list(function.parameters)
    state, variable = f"{STATE_PREFIX}{name}", function.variable if value else ""
    weak = "__attribute__((weak))" if function.weak else "__extension__"
    members = [recording.handler_member(value or "void", parameters, variadic=function.variadic)]
    members += [declare(value, "results[UTBOT_CAPACITY]")] if value else []
    handler = recording.handler_call(value, parameters, variadic=function.variadic, returns=function.returns)
    # With a prefix, so that a macro named like the function does not expand.
    own = f"of_{name}"
    return [
        f"#ifndef {function.state}",
        f"#define {function.state} {state}",
        *recording.state_type(name, parameters, members),
        f"extern struct utbot_calls_{name} {state};",
        "#endif",
        "#ifdef UTBOT_DEFINING",
        f"{weak} struct utbot_calls_{name} {state};",
        *recording.registration(own, variable, f"UTBOT_ZERO({state})"),
        *([f"UTBOT_SEQUENCE({weak}, {variable})"] if value else []),
        recording.entry_macro(
            name, state, parameters, handler, "UTBOT_NEXT(UTBOT_AS_IT_IS)" if value else ""
        ),
        f"#define UTBOT_REPLAY_{name} {f'UTBOT_REPLAY({variable})' if value else ''}".rstrip(),
        "#endif",
    ]
