"""What the readers of C and C++ find in a source, and stubs are made from."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from core.stubs.commands import Unit
from core.stubs.outline import Chunk
from core.stubs.symbols import CppSymbol, Function, Variable

INCLUDED_NAME = re.compile(r'#\s*include\s*"([^"]+)"')


@dataclass
class Source:
    unit: Unit
    # In reading order. An included file that defines functions stands in place of its #include.
    chunks: list[Chunk] = field(default_factory=list)
    folders: dict[Chunk, Path] = field(default_factory=dict)
    # A name for each declaration's text and conditions, which is the same in every configuration.
    origins: dict[str, Chunk] = field(default_factory=dict)
    symbols: list[tuple[Function | Variable | CppSymbol, str]] = field(default_factory=list)
    # The origins that this configuration compiles.
    active: set[str] = field(default_factory=set)
    # The includes and types that the symbols need.
    needed: set[Chunk] = field(default_factory=set)
    # Macros that switch on the bodies in a single-header library.
    switches: set[str] = field(default_factory=set)
    inputs: list[str] = field(default_factory=list)
    # For C++: the header's text for each include and declaration that the symbols need.
    copies: dict[Chunk, str] = field(default_factory=dict)
    # What it defines that cannot be stubbed, each with its place and the reason.
    unstubbed: list[str] = field(default_factory=list)


def source_bytes(file: Path) -> bytes:
    """Compilers take a lone CR as a line end too."""
    return re.sub(rb"\r(?!\n)", b"\n", file.read_bytes())
