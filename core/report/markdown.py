"""A summary for a pull request."""

import re

from core.campaign.verdict import Results, Status
from core.report.diff import changed_lines
from core.report.survivors import survivors
from core.report.table import score_table
from core.support.grouping import grouped

_MAX_CHARACTERS = 60_000  # GitHub refuses a comment of more than 65,536


def markdown(results: Results) -> str:
    heading, *rows = score_table(results)
    lines = [
        f"## Mutation score: {rows[-1][-1]}",
        "",
        _row(heading),
        "|---" + "|---:" * (len(heading) - 1) + "|",
    ]
    lines += (_row([_plain(row[0]), *row[1:]]) for row in rows)
    sections = [f"\n{_plain(str(test))} is flaky, so it kills nothing." for test in sorted(results.flaky)]
    for mutant, remark in survivors(results).items():
        diff = "\n".join(changed_lines(mutant))
        fence = "`" * max(3, *(len(run) + 1 for run in ("", *re.findall("`+", diff))))
        details = filter(None, (results.verdicts[mutant].status, mutant.operator, f"`{mutant.id}`", remark))
        sections.append(f"\n**{_plain(mutant.place)}** {', '.join(details)}\n\n{fence}diff\n{diff}\n{fence}")
    ignored = (verdict for verdict in results.verdicts.values() if verdict.status is Status.IGNORED)
    sections += (
        f"\n{len(same)} ignored: {_plain(why)}" for why, same in grouped(ignored, lambda v: v.reason).items()
    )
    text = "\n".join(lines)
    for shown, section in enumerate(sections):
        if len(text) + len(section) > _MAX_CHARACTERS:
            return f"{text}\n\n{len(sections) - shown} more are in the HTML report.\n"
        text += f"\n{section}"
    return f"{text}\n"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _plain(text: str) -> str:
    """As entities, which also keeps `@name` and `#1` from becoming links."""
    return re.sub(r"[\\`*_\[\]<>|&@#~!$\n]", lambda found: f"&#{ord(found[0])};", text)
