"""Removes the candidates that do not compile, with a few runs of solc rather than one each."""

from collections.abc import Iterator, Sequence

from core.grouping import grouped
from core.mutation.mutant import Mutant
from core.mutation.placement import place
from core.solidity.solc import Compilation
from core.solidity.source import Source

_BYTES_PER_CHECK = 1_000_000


def compiling(compilation: Compilation, mutants: Sequence[Mutant]) -> list[Mutant]:
    suspects = unswitchable(compilation, mutants)
    invalid: set[Mutant] = set()
    for of_file in grouped((m for m in mutants if m in suspects), lambda m: m.source).values():
        size = max(1, _BYTES_PER_CHECK // len(of_file[0].source.data))
        for start in range(0, len(of_file), size):
            invalid.update(_invalid(compilation, of_file[start : start + size]))
    return [mutant for mutant in mutants if mutant not in invalid]


def unswitchable(compilation: Compilation, mutants: Sequence[Mutant]) -> set[Mutant]:
    """The mutants to leave out for the switched sources to pass solc's analysis."""
    left_out = {mutant for mutant in mutants if not mutant.slots}
    while len(left_out) < len(mutants):
        placement = place(mutants, left_out)
        errors = compilation.check(list(placement.sources.values()))
        if not errors:
            break
        left_out |= placement.blame(errors) or set(mutants)
    return left_out


def _invalid(compilation: Compilation, mutants: Sequence[Mutant]) -> Iterator[Mutant]:
    """Compile mutants of one file as they really are, side by side under names of their own."""
    original = mutants[0].source
    copies = {f"{original.path}.{mutant.id}.sol": mutant for mutant in mutants}
    control = Source(f"{original.path}.control.sol", original.text)
    # solc stops after the first stage that finds errors, so repeat until the rest are clean.
    while copies:
        sources = [control, *(Source(path, mutant.mutated().text) for path, mutant in copies.items())]
        at_fault = {error.path for error in compilation.check(sources)}
        if not at_fault:
            return
        if not at_fault <= copies.keys():
            break  # an import cycle makes a copy clash with its original
        yield from (copies.pop(path) for path in at_fault)
    yield from (mutant for mutant in copies.values() if compilation.check([mutant.mutated()]))
