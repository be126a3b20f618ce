"""What an operator is: a function from an AST node to the changes that it suggests there."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from core.mutation.infection import HarmlessIf
from core.mutation.subject import Doubt, Topic
from core.solidity.ast import Node
from core.solidity.source import Edit


@dataclass(frozen=True)
class Change:
    """Edits, each with the node that it is made in."""

    parts: tuple[tuple[Node, Edit], ...]
    # Another way to write the same program. Of changes that share one, only the first becomes a
    # mutant; none does if it is the original.
    same_as: Change | None = None
    only_logs: bool = False
    harmless_if: HarmlessIf | None = None  # with none, it may differ wherever it is reached
    doubt: Doubt | None = None
    about: str = ""  # the code that a finding should name, if the operator has a topic of its own

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(edit for _, edit in self.parts)

    def harmless(self, rule: HarmlessIf | None) -> Change:
        return copy.replace(self, harmless_if=rule)

    def only_logging(self, only_logs: bool) -> Change:
        return copy.replace(self, only_logs=only_logs)

    def doubted(self, doubt: Doubt | None) -> Change:
        return copy.replace(self, doubt=doubt)


def replace(node: Node, text: str, same_as: Change | None = None) -> Change:
    return Change(((node, Edit(node.span, text)),), same_as)


def unchanged(node: Node) -> Change:
    return replace(node, node.text)


Suggest = Callable[[Node], Iterable[Change]]


@dataclass(frozen=True)
class Operator:
    name: str
    kinds: tuple[str, ...]
    example: tuple[str, str]
    summary: str
    suggest: Suggest
    topic: Topic | None = None  # of its mutants, if that does not depend on their statements
    removes: bool = False  # its mutants take a whole statement or modifier away

    @property
    def title(self) -> str:
        """The name as Gambit prints it: BinaryOpMutation."""
        return self.name.title().replace("-", "")


def operator(
    name: str, *kinds: str, example: tuple[str, str], topic: Topic | None = None, removes: bool = False
) -> Callable[[Suggest], Operator]:
    """Make an operator for nodes of these kinds. The function's docstring is its summary."""
    return lambda suggest: Operator(
        name, kinds, example, " ".join((suggest.__doc__ or "").split()), suggest, topic, removes
    )
