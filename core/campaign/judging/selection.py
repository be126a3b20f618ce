"""Chooses the tests for a mutant. Leaving one out is a claim that it cannot fail, so each filter says why."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from core.campaign.preparation.reach import Reach, Trust
from core.mutation.mutant import Mutant
from core.solidity.outline import Place


@dataclass(frozen=True)
class MutatedCode:
    """All that the filters know of a mutant. Mutants that are equal in this get the same tests."""

    probe: int | None
    declaration: Place
    only_logs: bool
    reads_address_bits: bool


@dataclass(frozen=True)
class SelectedTests:
    tests: Sequence[Reach]
    reached_by: Sequence[Reach]  # those that lead to the mutated code, whether they have to run or not


def is_reached(code: MutatedCode, reach: Reach) -> bool:
    if code.probe in reach.probes:
        return True
    probes_tell_all = code.probe is not None and reach.is_complete and not reach.is_sample
    return not probes_tell_all and code.declaration in reach.footprint.named


def drop_unreaching(code: MutatedCode, reach: Reach) -> Reach | None:
    """A test cannot fail for code that it neither runs, nor could call, nor measures."""
    if is_reached(code, reach):
        return reach
    if reach.sees_only is not None and code.declaration in reach.sees_only:
        return reach
    if reach.sees_unreached_code and reach.sees_only is None:
        return reach if code.declaration.path in reach.footprint.files else None
    is_unprobed = code.probe is None or not reach.is_complete
    return reach if is_unprobed and code.declaration in reach.footprint.callable else None


def distrust_create2(code: MutatedCode, reach: Reach) -> Reach | None:
    """The outcome may turn on a CREATE2 address, which only the real code gives."""
    if code.reads_address_bits and reach.footprint.hashes_code:
        return replace(reach, trust=Trust.NONE, why_untrusted="makes CREATE2 addresses that the code reads")
    return reach


def drop_ignoring_events(code: MutatedCode, reach: Reach) -> Reach | None:
    """A test that reads no logs cannot see other events, unless it can see the gas that they cost."""
    is_blind = not reach.footprint.reads_logs and reach.trust is Trust.FULL
    return None if code.only_logs and is_blind else reach


# In order. Each returns the test, perhaps with less trust, or None to leave it out.
FILTERS = (drop_unreaching, distrust_create2, drop_ignoring_events)


class Selector:
    """Applies the filters, once for all the mutants that they cannot tell apart."""

    def __init__(
        self, reaches: Sequence[Reach], probes: Mapping[Mutant, int], reading_address_bits: Container[Place]
    ) -> None:
        self._reaches = reaches
        self._probes = probes
        self._reading_address_bits = reading_address_bits
        self._for_code = cache(self._filter)

    def select(self, mutant: Mutant) -> SelectedTests:
        reads_bits = mutant.declaration in self._reading_address_bits
        return self._for_code(
            MutatedCode(self._probes.get(mutant), mutant.declaration, mutant.only_logs, reads_bits)
        )

    def _filter(self, code: MutatedCode) -> SelectedTests:
        tests = self._reaches
        for apply in FILTERS:
            tests = [kept for reach in tests if (kept := apply(code, reach))]
        return SelectedTests(tests, [reach for reach in self._reaches if is_reached(code, reach)])
