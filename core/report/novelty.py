"""Tells which findings a baseline report lacks."""

from collections.abc import Hashable

from core.campaign.verdict import DETECTED, UNDETECTED, Results
from core.mutation.mutant import Mutant
from core.report.findings import Finding, findings_in, subject_of


def new_findings(results: Results, baseline: Results) -> list[Finding]:
    """This goes by their mutants, since a better test can split an old finding into several."""
    known = baseline.having(*UNDETECTED)
    ids, subjects = {mutant.id for mutant in known}, set(map(_place, known))
    caught = {mutant.id for mutant in baseline.having(*DETECTED)}

    def is_new(mutant: Mutant) -> bool:
        # An edit gives a statement's mutants other ids, but it is still the same gap.
        return mutant.id not in ids and (mutant.id in caught or _place(mutant) not in subjects)

    return [f for f in findings_in(results) if not f.gap.doubt and any(map(is_new, f.verdicts))]


def _place(mutant: Mutant) -> Hashable:
    member, subject = mutant.member, subject_of(mutant)
    return mutant.source.path, member.contract, member.function, subject.topic, subject.name, subject.removes
