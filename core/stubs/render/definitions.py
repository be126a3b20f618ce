"""The text of one symbol's stub, in either language."""

from dataclasses import dataclass

from core.stubs.read.symbols import AnySymbol, CppSymbol
from core.stubs.render import c, cpp


@dataclass(frozen=True)
class RenderedSymbol:
    # For the stub: each top-level definition, by the name that it defines.
    definitions: dict[str, str]
    # For its header.
    declarations: list[str]


def render(symbol: AnySymbol) -> RenderedSymbol:
    if isinstance(symbol, CppSymbol):
        return RenderedSymbol(cpp.definitions(symbol), cpp.declarations(symbol))
    return RenderedSymbol(c.definitions(symbol), c.declarations(symbol))
