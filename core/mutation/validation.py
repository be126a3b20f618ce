"""Removes the candidates that do not compile, with a few runs of solc rather than one each."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from core.mutation.mutant import Mutant
from core.mutation.schemata.placement import Placement, place
from core.mutation.schemata.slots import ValueSlot
from core.solidity.solc import Compilation, Diagnostic
from core.solidity.source import Source
from core.support.grouping import grouped

Check = Callable[[Sequence[Source]], list[Diagnostic]]

_BYTES_PER_CHECK = 1_000_000
_WANTED_TYPE = re.compile(r"implicit conversion from u?int\d+ to ((?:int|bytes)\d+) requested")


def compiling(
    compilation: Compilation, mutants: Sequence[Mutant], *, with_code: bool = False
) -> list[Mutant]:
    """All go in one switched source. Only those that it rejects are then compiled as they really are."""
    check = partial(compilation.check, with_code=with_code)
    mutants, suspects = _try_switching(check, mutants)
    if with_code and suspects and check(list({mutant.source for mutant in mutants})):
        return compiling(compilation, mutants)  # the original gives no code with these settings either
    invalid: set[Mutant] = set()
    for source, of_file in grouped((m for m in mutants if m in suspects), lambda m: m.source).items():
        invalid.update(
            of_file[index] for index in rejected(check, source, [m.mutated().text for m in of_file])
        )
    return [mutant for mutant in mutants if mutant not in invalid]


def rejected(check: Check, original: Source, texts: Sequence[str]) -> Iterator[int]:
    """The index of each version of a file that does not compile."""
    size = max(1, _BYTES_PER_CHECK // len(original.data))
    for start in range(0, len(texts), size):
        indices = range(start, min(start + size, len(texts)))
        # Side by side under names of their own. solc stops after the first stage that finds errors.
        copies = {f"{original.path}.{index}.sol": index for index in indices}
        control = Source(f"{original.path}.control.sol", original.text)
        while copies:
            at_fault = {e.path for e in check([control, *(Source(p, texts[i]) for p, i in copies.items())])}
            if not at_fault:
                break
            if not at_fault <= copies.keys():
                # An import cycle makes a copy clash with its original, or an error has no location.
                yield from (
                    index for index in copies.values() if check([Source(original.path, texts[index])])
                )
                break
            yield from (copies.pop(path) for path in at_fault)


def _try_switching(check: Check, mutants: Sequence[Mutant]) -> tuple[Sequence[Mutant], set[Mutant]]:
    """The mutants, some with mended slots, and those of them that the switched source does not prove."""
    # solc checks more of a constant's uses when it knows the value.
    left_out = {
        m for m in mutants if not m.slots or (m.is_in_constant and m.source.names[m.member.function] > 1)
    }
    while len(left_out) < len(mutants):
        placement = place(mutants, left_out)
        errors = check(list(placement.sources.values()))
        if not errors:
            break
        if retyped := dict(_retyped(placement, errors)):
            mutants = [retyped.get(mutant, mutant) for mutant in mutants]
        else:
            left_out |= placement.blame(errors) or set(mutants)
    return mutants, left_out


def _retyped(placement: Placement, errors: Sequence[Diagnostic]) -> Iterator[tuple[Mutant, Mutant]]:
    """A literal argument takes its type from a parameter in some other file. solc's error names it."""
    for error in errors:
        if wanted := _WANTED_TYPE.search(error.message):
            for mutant in placement.blame([error]):
                slot, *others = mutant.slots
                if isinstance(slot, ValueSlot) and slot.is_literal and not others:
                    yield (
                        mutant,
                        replace(mutant, slots=(replace(slot, identity=wanted[1], is_literal=False),)),
                    )
