"""Things that tests do. Each is a function that fills a `Part`, under `@feature`.

Its tests must pass with no mutant, in any mix of features and settings, and must owe nothing to luck.
"""

from . import bytecode, calls, cheatcodes, fuzzing, gas, infection, language, outside, protocols, suites
from .registry import FEATURES

__all__ = [
    "FEATURES",
    "bytecode",
    "calls",
    "cheatcodes",
    "fuzzing",
    "gas",
    "infection",
    "language",
    "outside",
    "protocols",
    "suites",
]
