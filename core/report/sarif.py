"""Survivors as SARIF 2.1.0 results, for code scanning."""

from typing import Any
from urllib.parse import quote

from core.campaign.verdict import UNDETECTED, Findings, Status
from core.mutation import operators
from core.mutation.mutant import Mutant
from core.report.mutation_json import About


def sarif(findings: Findings, about: About) -> dict[str, Any]:
    rules = [
        {"id": op.name, "name": op.title, "shortDescription": {"text": op.summary}} for op in operators.ALL
    ]
    survivors = ((m, v.status) for m, v in findings.verdicts.items() if v.status in UNDETECTED)
    run = {
        "tool": {"driver": {"name": "Understudy", "version": about.version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(mutant, status, about.repository_prefix) for mutant, status in survivors],
    }
    return {"version": "2.1.0", "runs": [run]}


def _result(mutant: Mutant, status: Status, prefix: str) -> dict[str, Any]:
    start, end = map(mutant.source.position, mutant.span)
    region = {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
    finding = "No test fails" if status is Status.SURVIVED else "No test runs this, so none fails"
    before, after = (" ".join(text.split()) for text in (mutant.original, mutant.replacement))
    text = f"{finding} if '{before}' becomes '{after}'."
    return {
        "ruleId": mutant.operator,
        "level": "warning",
        # In SARIF, brackets make links and braces are placeholders.
        "message": {"text": text.translate({91: r"\[", 93: r"\]", 92: r"\\", 123: "{{", 125: "}}"})},
        "locations": [
            {
                "physicalLocation": {
                    "artifactLocation": {"uri": quote(prefix + mutant.source.path)},
                    "region": region,
                }
            }
        ],
        "partialFingerprints": {"understudyMutant/v1": mutant.id},
    }
