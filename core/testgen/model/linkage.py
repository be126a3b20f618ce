"""What a source under test is linked with, and which symbols each of its functions reaches."""

from collections import defaultdict
from dataclasses import dataclass, field

from core.c.link_plan import Precedence, Provider
from core.c.objects import CompileJob
from core.stubs.variables import is_stub_variable


@dataclass(frozen=True)
class LinkedFile(Provider):
    """A real source or a stub that a generated test can link, and how to compile it."""

    job: CompileJob

    @property
    def is_stub(self) -> bool:
        return self.precedence is Precedence.SOURCE_STUB


@dataclass
class Linkage:
    """The result of following the link plan from one source."""

    # The source under test comes first.
    providers: list[LinkedFile]
    defined: set[str] = field(default_factory=set)
    # Symbols that no provider defines and that are not harmless. Each gets a stand-in.
    outside: set[str] = field(default_factory=set)
    # For each function and variable, the symbols that it uses.
    references: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def reached_from(self, symbol: str) -> list[str]:
        reached = [symbol]
        for name in reached:
            reached += sorted(self.references.get(name, set()).difference(reached))
        return reached


def link_name(symbol: str, *, is_static: bool = False) -> str:
    """The project's names get a prefix, so that they never meet those of libc or GoogleTest."""
    if is_static:
        return f"utbot_c_utbot_static_{symbol}"
    return symbol if is_stub_variable(symbol) else f"utbot_c_{symbol}"
