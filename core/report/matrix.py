"""What a full kill matrix says about the tests."""

from collections import defaultdict

from core.campaign.trial import TestId
from core.campaign.verdict import Results


def idle_and_redundant(results: Results) -> tuple[list[TestId], list[TestId]]:
    """Tests that reach mutants but kill none; and tests that could all go without losing a kill."""
    kills: dict[TestId, set[str]] = defaultdict(set)
    reaching: set[TestId] = set()
    for mutant, verdict in results.verdicts.items():
        reaching.update(verdict.reached_by)
        for test in filter(None, (verdict.killer, *verdict.other_killers)):
            kills[test].add(mutant.id)
    killers_left = {m.id: 1 + len(v.other_killers) for m, v in results.verdicts.items() if v.killer}
    redundant = []
    for test in sorted(kills, key=lambda test: (len(kills[test]), test)):
        if all(killers_left[mutant] > 1 for mutant in kills[test]):
            redundant.append(test)
            killers_left.update({mutant: killers_left[mutant] - 1 for mutant in kills[test]})
    return sorted(reaching - kills.keys() - results.flaky), sorted(redundant)
