"""A summary for a pull request."""

import re
from collections.abc import Sequence

from core.campaign.verdict import Results, Status
from core.report import wording
from core.report.diff import changed_lines
from core.report.findings import Finding
from core.report.table import score_table
from core.support.grouping import grouped

_MAX_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters
_FOR_THE_TABLE, _FOR_REMARKS = 15_000, 5_000


def markdown(results: Results, findings: Sequence[Finding]) -> str:
    heading, *rows, total = score_table(results)
    top = f"## Mutation score: {total[-1]}\n\n{_row(heading)}|---{'|---:' * (len(heading) - 1)}|\n"
    files, more_files = _fitting([_row([_plain(row[0]), *row[1:]]) for row in rows], _FOR_THE_TABLE)
    table = top + files + (_row([f"{more_files} more"]) if more_files else "") + _row(total)
    remarks = [f"\n{_plain(str(test))} is flaky, so it kills nothing.\n" for test in sorted(results.flaky)]
    ignored = (verdict for verdict in results.verdicts.values() if verdict.status is Status.IGNORED)
    remarks += (
        f"\n{len(same)} ignored: {_plain(why)}\n"
        for why, same in grouped(ignored, lambda v: v.reason).items()
    )
    end, more_remarks = _fitting(remarks, _FOR_REMARKS)
    end += f"\n{more_remarks} more remarks are left out.\n" if more_remarks else ""
    if findings:
        table += f"\n### {wording.count(len(findings), 'finding')}\n\n{wording.count_by_label(findings)}\n"
    sections = [_section(number, finding) for number, finding in enumerate(findings, 1)]
    body, more = _fitting(sections, _MAX_BYTES - len((table + end).encode()))
    return table + body + (f"\n{more} more are in the HTML report.\n" if more else "") + end


def _section(number: int, finding: Finding) -> str:
    lead, others = finding.lead, len(finding.verdicts) - 1
    diff = "\n".join(changed_lines(lead))
    fence = "`" * max(3, *(len(run) + 1 for run in ("", *re.findall("`+", diff))))
    text = f"{wording.what_is_untested(finding)} {wording.why_it_survived(lead, finding.verdicts[lead])}"
    said = "".join(f"`{piece}`" if is_code else _plain(piece) for piece, is_code in wording.pieces(text))
    details = f"{finding.verdicts[lead].status}, {lead.operator}, `{lead.id}`"
    return (
        f"\n**{number}. {_plain(wording.title(finding))}**: {wording.label(finding)}, `{finding.id}`\n"
        f"\n{said}\n\n"
        f"{_plain(lead.place)} {details}{f', and {others} more' if others else ''}\n\n"
        f"{fence}diff\n{diff}\n{fence}\n"
    )


def _fitting(parts: Sequence[str], room: int) -> tuple[str, int]:
    """The parts that fit in so many bytes, joined; and how many do not."""
    kept = []
    for part in parts:
        if len(part.encode()) <= room:
            kept.append(part)
            room -= len(part.encode())
    return "".join(kept), len(parts) - len(kept)


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _plain(text: str) -> str:
    """As entities, which also keeps `@name` and `#1` from becoming links."""
    return re.sub(r"[\\`*_\[\]<>|&@#~!$\n]", lambda found: f"&#{ord(found[0])};", text)
