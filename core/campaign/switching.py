"""Gets as many mutants as will compile into the one switched build."""

from collections.abc import Callable, Sequence

from core.campaign.protocol import Runner
from core.mutation.memory import unsafe_constants
from core.mutation.mutant import Mutant
from core.mutation.placement import Placement, place
from core.support.grouping import grouped


def build_switched(runner: Runner, mutants: Sequence[Mutant], note: Callable[[str], None]) -> Placement:
    """An empty placement means that no switched build compiles."""
    left_out = unsafe_constants(mutants, runner.sources())
    while True:
        placement = place(mutants, left_out)
        if not placement.probes and not placement.numbers:
            return Placement()
        errors = runner.build_switched(list(placement.sources.values()))
        if not errors:
            return placement
        if not placement.numbers:
            return Placement()
        blamed = placement.blame(errors)
        if not blamed:
            note("The compiler does not say where the switched build fails; searching for the place")
            blamed = _search(runner, list(placement.numbers))
        left_out |= blamed


def _search(runner: Runner, placed: Sequence[Mutant]) -> set[Mutant]:
    """Bisect for a function that breaks the build. The IR pipeline's stack errors have no location."""
    functions = list(grouped(placed, lambda mutant: mutant.home).values())

    def builds_with(count: int, alone: bool) -> bool:
        later = {mutant for function in functions[count:] for mutant in function}
        return not runner.build_switched(list(place(placed, later).sources.values()), alone=alone)

    # The tests are most of a build, so leave them out if it fails without them too.
    alone = not builds_with(len(functions), alone=True)
    good, bad = 0, len(functions)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if builds_with(middle, alone) else (good, middle)
    return set(functions[bad - 1] if good or builds_with(0, alone) else placed)
