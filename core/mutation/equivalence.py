"""Proves a mutant equivalent: every contract that embeds its code compiles to the same bytes."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from core.mutation.generation import Target
from core.mutation.mutant import Mutant
from core.solidity.call_graph import imported_by
from core.solidity.solc import errors_in
from core.solidity.source import Source, Span
from core.support.grouping import grouped


class Users(NamedTuple):
    """A file, with every file that imports it, directly or not."""

    code: Sequence[Target]
    suites: Sequence[Target]


def users_of(
    path: str,
    imports: Mapping[str, Sequence[str]],
    suite_files: Collection[str],
    target: Callable[[str], Target],
) -> Users:
    names = [name for name in imports if path in imported_by(imports, [name])]
    suites = [name for name in names if name in suite_files and name != path]
    return Users([target(name) for name in names if name not in suites], list(map(target, suites)))


@dataclass(frozen=True)
class _Compiled:
    bytecode: dict[tuple[str, str], str]
    embedded: frozenset[Span]  # the spans of the mutated file that some instruction comes from


class Prover:
    """Compares a mutant's optimised bytecode with the original's."""

    def __init__(self, users_of: Callable[[str], Users]) -> None:
        self._users_of = cache(users_of)
        self._original = cache(self._compile)

    def is_equivalent(self, mutant: Mutant) -> bool:
        """False also where there is no proof. Most survivors differ, so the cheapest compile goes first."""
        is_embedded = False
        for stage in range(3):
            original = self._original(mutant.source, stage)
            if original is None:
                return False
            # In a suite, the optimiser may have specialised the code for the test's own arguments.
            is_embedded |= stage < 2 and any(mutant.member.span.holds(span) for span in original.embedded)
            if stage == 1 and not is_embedded:
                return False
            if any(original.bytecode.values()):
                mutated = self._compile(mutant.mutated(), stage)
                if mutated is None or mutated.bytecode != original.bytecode:
                    return False
        return True

    def _compile(self, source: Source, stage: int) -> _Compiled | None:
        """Stage 0 is the file itself, 1 the other code that imports it, 2 the suites that do."""
        users = self._users_of(source.path)
        itself = [target for target in users.code if target.source.path == source.path]
        targets = (itself, [target for target in users.code if target not in itself], users.suites)[stage]
        bytecode: dict[tuple[str, str], str] = {}
        embedded: set[Span] = set()
        for alike in grouped(targets, lambda target: id(target.compilation)).values():
            others = [target.source for target in alike if target.source.path != source.path]
            output = alike[0].compilation.optimised([source, *others])
            if errors_in(output):
                return None
            for path in (target.source.path for target in alike):
                for name, contract in output.get("contracts", {}).get(path, {}).items():
                    bytecode[path, name] = contract["evm"]["bytecode"]["object"]
                    embedded.update(_spans(contract["evm"], output["sources"][source.path]["id"]))
        return _Compiled(bytecode, frozenset(embedded))


def _spans(evm: Any, file: int) -> Iterator[Span]:
    for code in evm["bytecode"], evm["deployedBytecode"]:
        fields = ["0", "0", "-1"]
        # An entry repeats the fields of the one before, where its own are empty.
        for entry in code.get("sourceMap", "").split(";"):
            fields = [own or before for own, before in zip([*entry.split(":"), "", ""], fields, strict=False)]
            if int(fields[2]) == file:
                yield Span(int(fields[0]), int(fields[0]) + int(fields[1]))
