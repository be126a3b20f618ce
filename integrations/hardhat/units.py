"""What can be selected in a Hardhat project: whole test files, or all of them where they share state.

A test that never reaches a mutant can still kill it through what an earlier test left behind, so a
file is never split.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.campaign.protocol import Inputs, Outcome, Problem, Result, Run, TestId
from core.process import threads

ALL_FILES = "(all files)"
_TIMED_OUT = re.compile(r"Timeout of \d+ms exceeded|test timed out after")
_RPC_FAILURE = re.compile(
    r"error sending request|HTTP status|ECONNREFUSED|ECONNRESET|ENOTFOUND|Too Many Requests"
)

Files = Mapping[str, Sequence[str]]  # by the runner that runs them
Answer = Mapping[str, Any]


@dataclass(frozen=True)
class Units:
    files: Mapping[TestId, Sequence[str]]
    answers: dict[TestId, Answer]  # with no mutant on
    stays_warm: Mapping[TestId, bool]

    def of(self, tests: Sequence[TestId]) -> Files:
        chosen: dict[str, list[str]] = {}
        for unit, files in self.files.items():
            if unit in tests:
                chosen.setdefault(unit.suite, []).extend(files)
        return chosen

    def conclude(self, tests: Sequence[TestId], answer: Answer, root: Path) -> Run:
        failure = answer["failure"]
        if failure and _RPC_FAILURE.search(failure["message"]):
            return Run(problem=Problem.TOOLING, log=f"{failure['title']}: {failure['message']}")
        result = Result(
            Outcome.FAILED if failure else Outcome.PASSED if answer["tests"] else Outcome.SKIPPED,
            seconds=answer["seconds"] / len(tests),
            inputs=Inputs.RANDOM if answer["isRandom"] else Inputs.FIXED,
            reason=failure["message"].strip()[:500] if failure else "",
            short_of_gas=answer["shortOfGas"] or bool(failure and _TIMED_OUT.search(failure["message"])),
            probes=frozenset(answer["probes"]),
            failed_test=failure["title"] if failure else "",
        )
        if not failure:
            return Run(dict.fromkeys(tests, result))
        holders = (t for t in tests if any(str(root / file) == failure.get("file") for file in self.files[t]))
        return Run({next(holders, tests[0]): result})


def find_units(test_files: Files, run: Callable[[Files], Answer], jobs: int) -> Units:
    """Run each runner's files together and one by one, to see whether the two amount to the same."""
    candidates = {TestId(file, kind, "*"): [file] for kind, files in test_files.items() for file in files}
    wholes = {
        TestId(ALL_FILES, kind, "*"): list(files)
        for kind, files in test_files.items()
        if len(files) > 1 and kind != "solidity"  # each Solidity test starts from a state of its own
    }
    files = wholes | candidates
    with threads(jobs) as pool:
        answers = dict(zip(files, pool.map(lambda unit: run({unit.suite: files[unit]}), files), strict=True))
    for whole in wholes:
        parts = [unit for unit in candidates if unit.suite == whole.suite]
        for unit in parts if _share_state(answers[whole], [answers[part] for part in parts]) else [whole]:
            del files[unit]
    with_tests = {u: names for u, names in files.items() if answers[u]["tests"] or answers[u]["failure"]}
    return Units(with_tests, answers, {unit: answer["canBeReused"] for unit, answer in answers.items()})


def _share_state(together: Answer, alone: Sequence[Answer]) -> bool:
    if together["hasRootHooks"] or any(answer["failure"] for answer in (together, *alone)):
        return True
    # Fewer deployments mean that a file used another's contracts, unless a snapshot gave it a clean copy.
    borrows = (
        together["deployments"] < sum(answer["deployments"] for answer in alone)
        and not together["usesSnapshots"]
    )
    return borrows or together["tests"] != sum(answer["tests"] for answer in alone)
