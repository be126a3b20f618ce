"""Findings as SARIF 2.1.0 results, for code scanning."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from core.mutation import operators
from core.mutation.mutant import PATCH, Mutant
from core.mutation.operators.base import Operator
from core.mutation.subject import Stake
from core.report import wording
from core.report.findings import Finding
from core.report.mutation_json import About

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_HELP = (
    "The tests still pass with this change to the code. Add a test that fails with it. If the change "
    "does not matter, run `understudy dismiss` with the finding's id and a reason."
)
_LEVELS = {Stake.ACCESS: "error", Stake.VALUE: "error", Stake.EVENTS: "note"}
_BY_HAND = Operator(PATCH, (), ("x", "y"), "A change that a person wrote, as a patch.", lambda _: ())
_MOST_LOCATIONS = 100  # GitHub shows no more


def sarif(findings: Sequence[Finding], about: About) -> dict[str, Any]:
    rules = [_rule(operator) for operator in (*operators.ALL, _BY_HAND)]
    run = {
        "tool": {"driver": {"name": "Understudy", "version": about.version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, about.repository_prefix) for finding in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(operator: Operator) -> dict[str, Any]:
    """GitHub requires all three texts, though the schema does not."""
    before, after = operator.example
    return {
        "id": operator.name,
        "name": operator.title,
        "shortDescription": _message(operator.summary),
        "fullDescription": _message(f"{operator.summary} For example, `{before}` becomes `{after}`."),
        "help": _message(_HELP),
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces are placeholders."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _result(finding: Finding, prefix: str) -> dict[str, Any]:
    lead, *others = finding.verdicts
    text = (
        f"{wording.title(finding)} ({wording.label(finding)}, {finding.id}): "
        f"{wording.what_is_untested(finding)} {wording.change(lead)} "
        f"{wording.why_it_survived(lead, finding.verdicts[lead])}"
    )
    return {
        "ruleId": lead.operator,
        "level": "note" if finding.gap.doubt else _LEVELS.get(finding.stake, "warning"),
        "message": _unlinked(text),
        "locations": [_location(lead, prefix)],
        "relatedLocations": [
            {"id": number, **_location(mutant, prefix), "message": _unlinked(wording.change(mutant))}
            for number, mutant in enumerate(others[:_MOST_LOCATIONS], 1)
        ],
        "partialFingerprints": {"understudyMutant/v1": lead.id, "understudyFinding/v1": finding.id},
        "properties": {"mutants": [mutant.id for mutant in finding.verdicts]},
    }


def _unlinked(text: str) -> dict[str, str]:
    """In SARIF, brackets in a result's message make links."""
    return _message(text.translate(str.maketrans({"[": r"\[", "]": r"\]", "\\": r"\\"})))


def _location(mutant: Mutant, prefix: str) -> dict[str, Any]:
    start, end = map(mutant.source.position, mutant.span)
    region = {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(prefix + mutant.source.path)},
            "region": region,
        }
    }
