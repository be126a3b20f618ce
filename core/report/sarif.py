"""Survivors as SARIF 2.1.0 results, for code scanning."""

from typing import Any
from urllib.parse import quote

from core.campaign.verdict import UNDETECTED, Results, Status
from core.mutation import operators
from core.mutation.mutant import Mutant
from core.mutation.operators.base import Operator
from core.report.mutation_json import About

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_HELP = (
    "The tests still pass with this change to the code. Add a test that fails with it. If the change "
    "does not matter, put the comment `// understudy: ignore` and a reason on its line."
)


def sarif(results: Results, about: About) -> dict[str, Any]:
    rules = [_rule(operator) for operator in operators.ALL]
    survivors = ((m, v.status) for m, v in results.verdicts.items() if v.status in UNDETECTED)
    run = {
        "tool": {"driver": {"name": "Understudy", "version": about.version, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(mutant, status, about.repository_prefix) for mutant, status in survivors],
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
        # In SARIF, brackets in a result's message make links.
        "message": _message(text.translate(str.maketrans({"[": r"\[", "]": r"\]", "\\": r"\\"}))),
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
