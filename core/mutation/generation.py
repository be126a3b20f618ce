"""From sources and a selection to the mutants that compile."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from core.mutation import operators
from core.mutation.candidates import candidates, member_of
from core.mutation.mutant import Member, Mutant
from core.mutation.operators.base import Operator
from core.mutation.validation import compiling
from core.solidity.ast import Node
from core.solidity.solc import Compilation
from core.solidity.source import Source
from core.support.errors import unknown_name
from core.support.grouping import batches, grouped
from core.support.workers import threads

_BYTES_PER_PARSE = 150_000  # an AST takes some hundred times the memory of its source


class Checking(Enum):
    """How far solc checks each candidate."""

    NONE = auto()
    ANALYSIS = auto()
    CODE = auto()


@dataclass(frozen=True)
class Selection:
    """The contracts, functions and operators that the user asked for."""

    contracts: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    operators: tuple[Operator, ...] = operators.ALL
    where: str = ""  # for errors: the setting that made this selection
    ids: frozenset[str] = frozenset()  # if any, only these mutants

    def admits(self, member: Member) -> bool:
        in_contract = not self.contracts or member.contract in self.contracts
        return in_contract and (not self.functions or any(map(member.is_named, self.functions)))

    def check_names(self, members: Sequence[Member]) -> None:
        contracts = {member.contract for member in members} - {""}
        for name in set(self.contracts) - contracts:
            raise unknown_name("contract", name, contracts, self.where)
        members = [member for member in members if not self.contracts or member.contract in self.contracts]
        for name in self.functions:
            if not any(member.is_named(name) for member in members):
                known = {member.signature if "(" in name else member.function for member in members}
                raise unknown_name("function", name, known - {""}, self.where)


@dataclass(frozen=True)
class Target:
    """A file to mutate, with the compiler and settings that build it."""

    source: Source
    compilation: Compilation


def generate(
    targets: Sequence[Target],
    selection: Selection,
    *,
    checking: Checking = Checking.ANALYSIS,
    is_test: Callable[[Node], bool] = lambda contract: False,
) -> list[Mutant]:
    def of_batch(batch: Sequence[Target]) -> tuple[list[Member], list[Mutant]]:
        members: list[Member] = []
        found: list[Mutant] = []
        for tree in batch[0].compilation.parse([target.source for target in batch]):
            nodes = [node for node in tree.nodes if node.parent_kind in ("ContractDefinition", "SourceUnit")]
            tests = {n.name for n in nodes if n.kind == "ContractDefinition" and is_test(n)}
            members += map(member_of, nodes)
            found += (
                mutant
                for mutant in candidates(tree, selection.operators)
                if selection.admits(mutant.member) and mutant.member.contract not in tests
                if not selection.ids or mutant.id in selection.ids
            )
        if checking is not Checking.NONE:
            found = compiling(batch[0].compilation, found, with_code=checking is Checking.CODE)
        return members, found

    with threads(2) as pool:  # more would only hold more ASTs at once
        results = list(pool.map(of_batch, _batches(targets)))
    selection.check_names([member for members, _ in results for member in members])
    return sorted((m for _, mutants in results for m in mutants), key=lambda mutant: mutant.source.path)


def sample(mutants: Sequence[Mutant], count: int | None, seed: int) -> list[Mutant]:
    """A random choice that is the same on every machine and Python version, in the given order."""
    if count is None:
        return list(mutants)
    chosen = set(sorted(mutants, key=lambda m: hashlib.sha256(f"{seed}:{m.id}".encode()).digest())[:count])
    return [mutant for mutant in mutants if mutant in chosen]


def _batches(targets: Sequence[Target]) -> Iterator[list[Target]]:
    for alike in grouped(targets, lambda target: id(target.compilation)).values():
        yield from batches(alike, lambda target: len(target.source.data), _BYTES_PER_PARSE)
