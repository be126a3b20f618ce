"""The text of a C++ symbol's stub: its definitions, and its declarations for the header."""

from core.stubs.read.cpp_types import named
from core.stubs.read.symbols import WEAK_ATTRIBUTE, CppFunction, CppVariable
from core.stubs.render import recording
from core.stubs.render.managed_lines import first_line
from core.stubs.variables import STATE_PREFIX, result_variable


def definitions(symbol: CppFunction | CppVariable) -> dict[str, str]:
    if isinstance(symbol, CppVariable):
        return {symbol.name: f"{symbol.signature}{symbol.initialiser};"}
    initialisers = f"\n    : {', '.join(symbol.initialisers)}" if symbol.initialisers else ""
    lines = [f"{symbol.signature}{initialisers} {{", first_line(symbol.name)]
    if last := _last_statement(symbol):
        lines.append(f"    {last}")
    variables = {result_variable(symbol.name): _variable_definition(symbol)} if symbol.value_type else {}
    return variables | {symbol.name: "\n".join([*lines, "}"])}


def declarations(symbol: CppFunction | CppVariable) -> list[str]:
    if isinstance(symbol, CppVariable):
        return []
    name, value, parameters = symbol.name, symbol.value_type, list(symbol.parameters)
    state, variable, unwrap = f"{STATE_PREFIX}{symbol.unique_name}", result_variable(name), _unwrap(symbol)
    members, handler = [named(symbol.holder_type, "results[UTBOT_CAPACITY]")] if value else [], ""
    if symbol.takes_handler:
        members.append(recording.handler_member(value or "void", parameters, variadic=symbol.variadic))
        handler = recording.handler_call(value, parameters, variadic=symbol.variadic, returns=symbol.returns)
    reset = (f"UTBOT_CLEAR({state}.value, {variable}) " if unwrap else "") + f"UTBOT_ZERO({state})"
    sequence = f"UTBOT_NEXT({unwrap or 'UTBOT_AS_IT_IS'})" if value else ""
    weak, label = WEAK_ATTRIBUTE if symbol.weak else "", f"utbot_symbolic_{symbol.unique_name}"
    return [
        *([f'extern {named(symbol.holder_type, variable)} __asm__("{label}");'] if value else []),
        *recording.state_type(name, parameters, members),
        f"extern utbot_support::State<utbot_calls_{name}> {state};",
        f"#define {name}_stub {state}.value",
        "#ifdef UTBOT_DEFINING",
        f"{weak}utbot_support::State<utbot_calls_{name}> {state};",
        *([f"UTBOT_IF_ONLY_STATE({_variable_definition(symbol)})"] if value else []),
        *recording.registration(f"of_{name}", variable if value and not unwrap else "", reset),
        recording.entry_macro(name, f"{state}.value", parameters, handler, sequence),
        "#endif",
    ]


def _variable_definition(function: CppFunction) -> str:
    weak = WEAK_ATTRIBUTE if function.weak else ""
    return f"{weak}{named(function.holder_type, result_variable(function.name))};"


def _unwrap(function: CppFunction) -> str:
    """The call that takes the result out of its wrapper, if it has one."""
    if function.holder_type == function.value_type:
        return ""
    return f'.get("{function.name}"{", *this" if function.may_return_itself else ""})'


def _last_statement(function: CppFunction) -> str:
    if function.value_type:
        return f"return {result_variable(function.name)}{_unwrap(function)};"
    if not function.gives_value:
        return "" if function.returns else "__builtin_abort();"
    # The result's type is private, so no test can set it.
    if function.may_return_itself:
        return "return *this;"
    if function.has_zero_result:
        return "return {};"
    return f'utbot_fail("{function.name}", "the type of its result is private. Edit its stub.");'
