"""What happens to a campaign's results before anyone reads them: dismissals, and the gates for CI."""

from pathlib import Path

from core.campaign.verdict import DETECTED, Results, Status, score, tally
from core.report import wording
from core.report.dismissals import Dismissal, dismissed
from core.report.mutation_json import About
from core.report.novelty import new_findings
from core.support.errors import GateFailed
from integrations.campaign import reports
from integrations.campaign.dismissals import FILE, read_dismissals
from integrations.cli import console

_MOST_LISTED = 20


class Review:
    """Reads its files at once: a mistake in one should not wait for a campaign, which may also replace it."""

    def __init__(self, root: Path, fail_under: float | None = None, baseline: Path | None = None) -> None:
        self._root = root
        self._dismissals = read_dismissals(root)
        self._fail_under = fail_under
        self._baseline = baseline and reports.read_report(baseline)[0]

    def applied(self, results: Results) -> Results:
        return dismissed(results, self._dismissals)[0]

    def name_stale_entries(self, results: Results, about: About) -> None:
        whole = results.with_earlier()
        pending = {mutant.source.path for mutant in whole.having(Status.PENDING)}
        finished = {mutant.source.path for mutant in whole.verdicts} - pending
        killed = {mutant.id for mutant in whole.having(*DETECTED)}

        def is_gone(entry: Dismissal) -> bool:
            """Only a campaign with all of a file's mutants can tell."""
            if entry.file and not (self._root / entry.file).exists():
                return True
            is_finished = entry.file in finished if entry.file else not pending
            return is_finished and not (about.is_partial or about.shard)

        for entry in dismissed(whole, self._dismissals)[1]:
            if entry.id in killed or is_gone(entry):
                why = (
                    "a test kills it now" if entry.id in killed else "its code has changed, or is tested now"
                )
                console.warn(f"{FILE}: {entry.id} ({entry.reason}) is stale: {why}")

    def gate(self, results: Results) -> None:
        """`results` have the dismissals applied."""
        counts = tally(results.verdicts.values())
        percent, least = score(counts), self._fail_under
        if percent is not None and least is not None and percent < least:
            raise GateFailed(
                f"the score, {percent:.2f}%, is under {least:g}%", "Write tests for the survivors."
            )
        is_gated = least is not None or self._baseline
        if is_gated and percent is None and counts[Status.PENDING] + counts[Status.RUNTIME_ERROR]:
            raise GateFailed(
                "no mutant got a verdict, so there is no score", "Allow more time, or see the logs."
            )
        if self._baseline and (new := new_findings(results, self._baseline)):
            listed = "".join(
                f"\n  {f.id}  {f.lead.place}  {wording.what_is_untested(f)}" for f in new[:_MOST_LISTED]
            )
            raise GateFailed(
                f"the baseline lacks {wording.count(len(new), 'finding')}:{listed}",
                "Write tests for them, or set them aside with `understudy dismiss`.",
            )
