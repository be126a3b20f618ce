"""The names of the variables through which a test controls a stub."""

import re

STATE_PREFIX = "utbot_state_"
# How many different results a generated test can give one stub, before its `_symbolic` value.
LONGEST_SEQUENCE = 4


def result_variable(function: str) -> str:
    return f"{function}_symbolic"


def setter_name(function: str) -> str:
    """The function that sets a result which C cannot assign."""
    return f"{result_variable(function)}_set"


def sequence_variables(variable: str) -> tuple[str, str]:
    """The array of results that come before the variable's, and its length. utbot.h spells them too."""
    return f"{variable}_sequence", f"{variable}_sequence_length"


def is_stub_variable(symbol: str) -> bool:
    return bool(re.search(r"_symbolic_?(_sequence(_length)?)?$", symbol))


def owned_names(name: str) -> tuple[str, ...]:
    """Every name that the stub of a symbol may define."""
    variable = result_variable(name)
    return variable, f"{variable}_", setter_name(name), name
