"""Sets aside the findings and mutants that a person has dismissed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from core.campaign.verdict import UNDETECTED, Results, Status
from core.mutation.mutant import Mutant
from core.report.findings import findings_in


@dataclass(frozen=True)
class Dismissal:
    id: str  # of a finding or a mutant
    reason: str
    file: str = ""
    functions: Sequence[str] = ()  # if any, a finding is dismissed only for these

    def covers(self, mutant: Mutant) -> bool:
        return not self.functions or mutant.member.function in self.functions


def dismissed(results: Results, dismissals: Sequence[Dismissal]) -> tuple[Results, list[Dismissal]]:
    """With their undetected mutants Ignored; and the entries that apply to none."""
    by_mutant = {mutant.id: [mutant] for mutant in results.having(*UNDETECTED)}
    results, unused = _ignoring(results, dismissals, by_mutant)
    # Second, since a person sees the findings, and their ids, without the dismissed mutants.
    by_finding = {finding.id: list(finding.verdicts) for finding in (findings_in(results) if unused else ())}
    return _ignoring(results, unused, by_finding)


def _ignoring(
    results: Results, dismissals: Sequence[Dismissal], by_id: Mapping[str, Sequence[Mutant]]
) -> tuple[Results, list[Dismissal]]:
    ignored, unused = {}, []
    for entry in dismissals:
        mutants = list(filter(entry.covers, by_id.get(entry.id, ())))
        unused += [] if mutants else [entry]
        for mutant in mutants:
            verdict = results.verdicts[mutant]
            ignored[mutant] = replace(
                verdict, status=Status.IGNORED, reason=f"Dismissed: {entry.reason}", dismissed=verdict.status
            )
    return results.with_verdicts(ignored), unused
