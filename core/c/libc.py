"""Tells which symbols the host's C library defines."""

import ctypes
from functools import cache


def in_c_library(name: str) -> bool:
    """Whether the C library has the symbol. Python itself links that library and the maths one."""
    return name != "main" and hasattr(_own_process(), name)


@cache
def _own_process() -> ctypes.CDLL:
    return ctypes.CDLL(None)
