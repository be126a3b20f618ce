"""Counts and scores per file."""

from core.campaign.verdict import Results, Status, score, tally
from core.support.grouping import grouped

_ALWAYS_SHOWN = (Status.KILLED, Status.SURVIVED, Status.NO_COVERAGE)


def score_table(results: Results) -> list[list[str]]:
    """A heading, a row per file, and the total. Each row ends with its score."""
    verdicts = results.verdicts
    total = tally(verdicts.values())
    statuses = [status for status in Status if status in _ALWAYS_SHOWN or total[status]]
    by_file = grouped(verdicts, lambda mutant: mutant.source.path)
    rows = [["File", *statuses, "Score"]]
    for path, mutants in (*by_file.items(), ("All files", verdicts)):
        counts = tally(verdicts[mutant] for mutant in mutants)
        percent = score(counts)
        rows.append(
            [path, *(str(counts[s]) for s in statuses), "none" if percent is None else f"{percent:.1f}%"]
        )
    return rows
