"""The public mutation-testing report format, version 2."""

from collections.abc import Mapping
from typing import Any

from core.campaign.verdict import Findings, Verdict
from core.grouping import grouped
from core.mutation.mutant import Mutant


def mutation_json(findings: Findings, version: str, tools: Mapping[str, str]) -> dict[str, Any]:
    verdicts = findings.verdicts
    known = sorted({*findings.tests, *filter(None, (verdict.killing_test for verdict in verdicts.values()))})
    return {
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "Understudy", "version": version, "dependencies": dict(tools)},
        "config": {
            "flakyTests": sorted(map(str, findings.flaky)),
            "rebuiltMutants": [mutant.id for mutant, verdict in verdicts.items() if verdict.rebuilt],
            "seconds": {stage: round(seconds, 3) for stage, seconds in findings.seconds.items()},
        },
        "files": {
            source.path: {
                "language": "solidity",
                "source": source.text,
                "mutants": [_mutant(mutant, verdicts[mutant]) for mutant in mutants],
            }
            for source, mutants in grouped(verdicts, lambda mutant: mutant.source).items()
        },
        "testFiles": {
            file: {"tests": [{"id": str(test), "name": f"{test.suite}.{test.name}"} for test in tests]}
            for file, tests in grouped(known, lambda test: test.file).items()
        },
    }


def _mutant(mutant: Mutant, verdict: Verdict) -> dict[str, Any]:
    start, end = (mutant.source.position(offset)._asdict() for offset in mutant.span)
    entry = {
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "location": {"start": start, "end": end},
        "replacement": mutant.replacement,
        "status": verdict.status.value,
        "testsCompleted": len(verdict.tests_run),
    }
    if verdict.killer:
        entry["killedBy"] = [str(verdict.killing_test)]
    if verdict.reason or verdict.log:
        entry["statusReason"] = verdict.reason or f"see logs/{mutant.id}.log"
    return entry
