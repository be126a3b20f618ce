"""Keeps the verdicts of an earlier, wider campaign within reach, as far as they still hold."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from core.campaign.verdict import Results, Verdict
from core.mutation.mutant import Mutant


def with_earlier(results: Results, earlier: Mapping[Mutant, Verdict]) -> Results:
    own = {mutant.id for mutant in results.verdicts}
    others = {mutant: verdict.reopened() for mutant, verdict in earlier.items() if mutant.id not in own}
    return replace(results, earlier=others)


def recall_earlier(results: Results, reuse: Callable[[Results], Results]) -> Results:
    return replace(results, earlier=reuse(replace(results, verdicts=results.earlier)).verdicts)
