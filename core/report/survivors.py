"""The survivors that a person should read."""

from core.campaign.verdict import UNDETECTED, Results
from core.mutation.mutant import Mutant
from core.mutation.operators import control


def survivors(results: Results) -> dict[Mutant, str]:
    """Each with a remark. If an event can be deleted unnoticed, its changed arguments are the same gap."""
    undetected = [mutant for mutant, verdict in results.verdicts.items() if verdict.status in UNDETECTED]
    events = {
        (mutant.source.path, line): mutant
        for mutant in undetected
        if mutant.operator == control.delete_emit.name
        for line in mutant.lines
    }
    folded = dict.fromkeys(undetected, 0)
    for mutant in undetected:
        event = events.get((mutant.source.path, mutant.lines[0]))
        if event and event is not mutant and event.span.holds(mutant.span):
            del folded[mutant]
            folded[event] += 1
    return {mutant: f"and {count} more in this event" if count else "" for mutant, count in folded.items()}
