"""Hardhat 3's Solidity tests. Each starts from a state of its own, so they are selected one by one."""

from collections.abc import Mapping
from typing import Any

from core.campaign.trial import Outcome, Problem, Result, Run, TestId, TestKind
from integrations.hardhat.analysis import HardhatAnalysis
from integrations.hardhat.driver import Answer, notes_in

_OUTCOMES = {"Success": Outcome.PASSED, "Failure": Outcome.FAILED, "Skipped": Outcome.SKIPPED}


def conclude(answer: Answer, analysis: HardhatAnalysis, *, is_switched: bool, is_traced: bool) -> Run:
    results = {}
    for entry in answer["solidity"]:
        test = TestId(*entry["test"])
        if entry["status"] not in _OUTCOMES:
            return Run(problem=Problem.TOOLING, log=f"{test} has the unknown status {entry['status']}")
        if entry["serverFailure"] and analysis.is_outage(test, entry["serverFailure"]):
            return Run(problem=Problem.TOOLING, log=f"A server failed during {test}: {entry['reason']}")
        # EDR's traces leave out the suite's own constructor.
        is_hidden = is_traced and analysis.limits_gas_in_constructor(test)
        results[test] = Result(
            _OUTCOMES[entry["status"]],
            seconds=entry["seconds"],
            kind=_kind(entry),
            reason=entry["reason"],
            short_of_gas=is_switched and (entry["shortOfGas"] or is_hidden),
            counterexample=entry["counterexample"],
            notes=notes_in(entry),
            failed_to_deploy=entry["failedToDeploy"],
            has_all_logs=entry["hasAllLogs"],
        )
    return Run(results)


def _kind(entry: Mapping[str, Any]) -> TestKind:
    if entry["isInvariant"]:
        return TestKind.INVARIANT
    return TestKind.FUZZ if entry["isFuzzed"] else TestKind.UNIT
