"""Tells whether a test on the switched build may have run out of gas, which the switches could have caused.

A call that runs out of gas leaves its caller a 64th, and shows as a plain revert. Traces tell for certain,
but they are slow, so a test gets them only if its result leaves a doubt.
"""

from collections.abc import Mapping

from core.campaign.trial import Outcome, TestId, TestKind
from integrations.forge.results import BURNS_ALL_GAS, ForgeResult

_DEFAULT_LIMIT = 2**30
_BURNING_SECONDS = 0.5  # a loop takes longer than this to use that up


def seems_short_of_gas(entry: ForgeResult, plain: ForgeResult | None, limit: int) -> bool:
    """`plain` is the same test's result with no mutant on."""
    is_slow = plain is not None and entry.seconds > _BURNING_SECONDS + 3 * plain.seconds
    if entry.outcome is Outcome.FAILED:
        return is_slow or bool(BURNS_ALL_GAS.search(entry.reason))
    return is_slow and _used_most(entry, limit)


def in_doubt(entries: Mapping[TestId, ForgeResult], limit: int) -> list[TestId]:
    return [
        test for test, entry in entries.items() if not entry.ran_out_of_gas and _leaves_doubt(entry, limit)
    ]


def _leaves_doubt(entry: ForgeResult, limit: int) -> bool:
    # forge gives no gas for a failed set-up or random input, and a low limit is spent in no time.
    has_no_figure = entry.outcome is Outcome.FAILED and (entry.is_set_up or not entry.is_unit_test)
    # An invalid opcode or a CREATE2 collision takes all the gas too.
    return (has_no_figure and limit < _DEFAULT_LIMIT) or _used_most(entry, limit)


def _used_most(entry: ForgeResult, limit: int) -> bool:
    return entry.kind is TestKind.UNIT and entry.gas > limit // 2
