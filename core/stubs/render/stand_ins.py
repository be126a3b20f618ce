"""Stubs of functions that have no source in the project, for the header that a generated test includes.

They have the variables of any other stub, and replay a sequence as `UTBOT_REPLAY` in utbot.h does.
They are C++, and nobody edits them.
"""

from collections.abc import Callable
from dataclasses import dataclass

from core.stubs.variables import LONGEST_SEQUENCE, result_variable, sequence_variables

# Each test starts by restoring this section.
STATE_MACRO = '#define UTBOT_STATE __attribute__((section("utbot_state")))'


@dataclass(frozen=True)
class StubResult:
    """The variable whose value a stub returns."""

    variable: str
    # Puts a name into the result's type.
    declare: Callable[[str], str]


def storage(*, is_defined_here: bool) -> str:
    return "UTBOT_STATE" if is_defined_here else "extern"


def result_variables(result: StubResult, *, is_defined_here: bool) -> list[str]:
    """Those of a stand-in are defined here. A source's stub defines its own."""
    values, length = sequence_variables(result.variable)
    declarations = (
        result.declare(result.variable),
        result.declare(f"{values}[{LONGEST_SEQUENCE}]"),
        f"unsigned char {length}",
    )
    return [f'extern "C" {{ {storage(is_defined_here=is_defined_here)} {each}; }}' for each in declarations]


def outside_function(number: int, symbol: str, result: StubResult | None, *, returns: bool) -> list[str]:
    """It ignores its arguments. `number` makes its C++ name unique, and the linker knows it as `symbol`."""
    name = f"utbot_outside_{number}()"
    head = result.declare(name) if result else f"long {name}"
    lines, body = [f'{head} __asm__("{symbol}");'], [] if returns else ["utbot_refuse();"]
    if result:
        taken, (values, length) = f"utbot_taken_{number}", sequence_variables(result.variable)
        lines.append(f"UTBOT_STATE unsigned char {taken};")
        body.append(f"if ({taken} < {LONGEST_SEQUENCE} && {taken} < {length}) return {values}[{taken}++];")
    body.append(f"return {result.variable if result else 0};")
    return [*lines, f"{head} {{ {' '.join(body)} }}"]


def callback(name: str, head: str, declare_result: Callable[[str], str] | None) -> str:
    """The function that a test passes where the code takes a function pointer."""
    variable = result_variable(name)
    definition = f"UTBOT_STATE {declare_result(variable)};" if declare_result else ""
    body = f"return {variable};" if declare_result else ""
    return f'extern "C" {{ {definition} {head} {{ {body} }} }}'
