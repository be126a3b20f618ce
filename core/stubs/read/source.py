"""What the readers of C and C++ find in a source, and stubs are made from."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from core.c.checksums import stored_fingerprint
from core.c.commands import Unit
from core.stubs.read.outline import Chunk, outline
from core.stubs.read.symbols import AnySymbol

INCLUDED_NAME = re.compile(r'#\s*include\s*"([^"]+)"')


@dataclass
class ParsedSource:
    """One configuration's reading of a source or header: all that its stub is made from."""

    unit: Unit
    # In reading order. An included file that defines functions stands in place of its #include.
    chunks: list[Chunk] = field(default_factory=list)
    # The folder of the file that each chunk came from.
    folders: dict[Chunk, Path] = field(default_factory=dict)
    # Each declaration by its origin: a checksum of its text and conditions, the same in every configuration.
    origins: dict[str, Chunk] = field(default_factory=dict)
    # Each with its origin.
    symbols: list[tuple[AnySymbol, str]] = field(default_factory=list)
    # The origins that this configuration compiles.
    active: set[str] = field(default_factory=set)
    # The includes and types that the symbols need.
    needed: set[Chunk] = field(default_factory=set)
    # Macros that switch on the bodies in a single-header library.
    switches: set[str] = field(default_factory=set)
    # Every file that was read.
    inputs: list[str] = field(default_factory=list)
    # For C++: the header's text for each include and declaration that the symbols need.
    copies: dict[Chunk, str] = field(default_factory=dict)
    # What it defines that cannot be stubbed, each with its place and the reason.
    unstubbed: list[str] = field(default_factory=list)
    # For a header: those that were read in order to see it, and those that it cannot do without.
    headers: tuple[Path, ...] = ()
    needed_headers: tuple[Path, ...] = ()
    # For an umbrella header: the included headers, which get stubs of their own.
    parts: list[Path] = field(default_factory=list)

    def name_origins(self) -> dict[Chunk, str]:
        """Fills `origins` from the declarations and includes of a C file, and gives each one's origin."""
        for chunk in self.chunks:
            if chunk.directive in ("", "include"):
                origin = stored_fingerprint(
                    f"{chunk.conditions}{chunk.head if chunk.is_function else chunk.code}"
                )
                while origin in self.origins:
                    origin = stored_fingerprint(origin)
                self.origins[origin] = chunk
        return {chunk: origin for origin, chunk in self.origins.items()}

    def refuse(self, file: str, line: int, what: str, reason: str) -> None:
        self.unstubbed.append(f"{file}:{line}: {what} has no stub: {reason}")


def chunks_of(file: Path) -> list[Chunk]:
    return outline(source_bytes(file)).chunks


def source_bytes(file: Path) -> bytes:
    """Compilers take a lone CR as a line end too."""
    return re.sub(rb"\r(?!\n)", b"\n", file.read_bytes())
