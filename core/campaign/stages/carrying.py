"""Keeps the verdicts of an earlier, wider campaign within reach, as far as they still hold."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from core.campaign.verdict import Results, Status, Verdict
from core.mutation.mutant import Mutant


def with_earlier(results: Results, earlier: Mapping[Mutant, Verdict]) -> Results:
    """Each is Pending until the store says that it holds."""
    own = {mutant.id for mutant in results.verdicts}
    others = {
        mutant: verdict if verdict.status is Status.IGNORED else Verdict(Status.PENDING)
        for mutant, verdict in earlier.items()
        if mutant.id not in own
    }
    return replace(results, earlier=others)


def recall_earlier(results: Results, reuse: Callable[[Results], Results]) -> Results:
    return replace(results, earlier=reuse(replace(results, verdicts=results.earlier)).verdicts)
