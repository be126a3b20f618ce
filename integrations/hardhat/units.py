"""What can be selected of JavaScript tests: whole files, or all of them where they share state.

A test that never reaches a mutant can still kill it through what an earlier test left behind, so a
file is never split.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from core.campaign.trial import Outcome, Problem, Result, Run, TestId
from core.support.workers import threads
from integrations.hardhat.driver import Answer, notes_in
from integrations.hardhat.request import Files

ALL_FILES = "(all files)"
_LONGEST_REASON = 500


@dataclass(frozen=True)
class Units:
    """The groups of JavaScript test files that can be selected. Each counts as one test."""

    files: Mapping[TestId, Sequence[str]]
    answers: Mapping[TestId, Answer]  # of each one's first run, with no mutant on

    def of(self, tests: Sequence[TestId]) -> Files:
        chosen: dict[str, list[str]] = {}
        for unit, files in self.files.items():
            if unit in tests:
                chosen.setdefault(unit.suite, []).extend(files)
        return chosen

    def is_random(self, test: TestId) -> bool:
        return test in self.answers and bool(self.answers[test]["seed"])

    def conclude(self, tests: Sequence[TestId], answer: Answer, *, is_switched: bool) -> Run:
        failure = answer["failure"]
        # Unless a test expects a server to fail, and passes all the same.
        expects_outage = any(self.answers[t]["hadOutage"] and not self.answers[t]["failure"] for t in tests)
        if failure and answer["hadOutage"] and not expects_outage:
            log = f"A server failed during {failure['title']}: {failure['message']}"
            return Run(problem=Problem.TOOLING, log=log)
        result = Result(
            Outcome.FAILED if failure else Outcome.PASSED if answer["tests"] else Outcome.SKIPPED,
            seconds=answer["seconds"] / len(tests),
            reason=_first_lines(failure["message"]) if failure else "",
            # The switched build is slower too, so a rebuild settles a timeout as well.
            short_of_gas=is_switched and (answer["shortOfGas"] or bool(failure and failure["timedOut"])),
            counterexample=answer["seed"] if failure else "",
            notes=notes_in(answer),
            failed_test=failure["title"] if failure else "",
            failed_to_deploy=answer["failedToDeploy"],
        )
        if not failure:
            return Run(dict.fromkeys(tests, result))
        root = answer["root"]
        holders = (t for t in tests if any(str(root / file) == failure.get("file") for file in self.files[t]))
        return Run({next(holders, tests[0]): result})


def _first_lines(message: str) -> str:
    """A line is never cut, because the part of a secret that was left would not be recognised."""
    lines = message.strip().splitlines()
    fitting = sum(length <= _LONGEST_REASON for length in accumulate(map(len, lines)))
    return "\n".join(lines[: max(1, fitting)])


def find_units(test_files: Files, run: Callable[[Files], Answer], jobs: int, *, can_watch: bool) -> Units:
    """Run each runner's files together and one by one, to see whether the two amount to the same.

    That can be seen only on a network that we `can_watch`.
    """
    files: dict[TestId, Sequence[str]] = {}
    for kind, names in test_files.items():
        if len(names) > 1:
            files[TestId(ALL_FILES, kind, "*")] = names
        if len(names) == 1 or can_watch:
            files |= {TestId(name, kind, "*"): [name] for name in names}
    with threads(jobs) as pool:
        answers = dict(zip(files, pool.map(lambda unit: run({unit.suite: files[unit]}), files), strict=True))
    for whole in [unit for unit in files if unit.file == ALL_FILES and can_watch]:
        parts = [unit for unit in files if unit.suite == whole.suite and unit != whole]
        for unit in parts if _share_state(answers[whole], [answers[part] for part in parts]) else [whole]:
            del files[unit]
    with_tests = {unit: names for unit, names in files.items() if _has_tests(answers[unit])}
    return Units(with_tests, {unit: answers[unit] for unit in with_tests})


def _has_tests(answer: Answer) -> bool:
    """A mutant may wake a skipped test, or change what a file reads to decide which tests it has."""
    return any(answer[sign] for sign in ("tests", "skipped", "failure", "deployments"))


def _share_state(together: Answer, alone: Sequence[Answer]) -> bool:
    if together["hasRootHooks"] or any(answer["failure"] for answer in (together, *alone)):
        return True
    # Fewer deployments mean that a file used another's contracts, unless a snapshot gave it a clean copy.
    borrows = (
        together["deployments"] < sum(answer["deployments"] for answer in alone)
        and not together["usesSnapshots"]
    )
    return borrows or together["tests"] != sum(answer["tests"] for answer in alone)
