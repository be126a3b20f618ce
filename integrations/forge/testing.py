"""One run of `forge test` in a worker's copy, from a clean state to results."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from core.campaign.programs import Original, Probing
from core.campaign.sandbox.sandbox import Sandbox
from core.campaign.trial import (
    Brief,
    Outcome,
    Problem,
    Replay,
    Reseeded,
    Result,
    Run,
    TestId,
    TestKind,
    Trial,
)
from core.support.grouping import grouped
from integrations.forge.arguments import quoted
from integrations.forge.built_project import BuiltProject
from integrations.forge.failures import SavedFailures
from integrations.forge.results import ForgeResult, not_understood, read_printed
from integrations.solidity_tests.cheatcodes import Effect, effect_of

_BRIEF_FUZZ_RUNS = 16
_GAS_CAP = 2**27  # an eighth of the usual limit, and enough for most set-ups to deploy switched contracts
# forge logs each request that a fork's node fails. The test may see no more than a bare revert.
_NODE_FAILED = re.compile(r"^.*ERROR.*sharedbackend.*$", re.MULTILINE)
_FAILED_CHEATCODE = re.compile(r"\bvm\.(\w+): ")


@dataclass(frozen=True)
class ForgeRun:
    """What one run of forge reported, by the file and the name of each suite."""

    entries: Mapping[tuple[str, str], Sequence[ForgeResult]] = field(default_factory=dict)
    problem: Problem | None = None
    log: str = ""
    overflowed: bool = False
    outage: str = ""


class Tester:
    """Runs `forge test` in one sandbox, and turns its output into results."""

    def __init__(self, plain: BuiltProject, sandbox: Sandbox) -> None:
        self._plain = plain
        self._project = plain.project
        self._sandbox = sandbox
        self.failures = SavedFailures(plain.project, sandbox)

    def run(
        self, like: Trial, words: Sequence[str], variables: Mapping[str, str], timeout: float | None
    ) -> ForgeRun:
        """Run forge with the inputs and the verbosity that the trial `like` asks for."""
        project, logs_probes = self._project, isinstance(like.program, Probing)
        variables = {**variables, "FOUNDRY_VERBOSITY": "3" if like.is_traced else "2" if logs_probes else "0"}
        if isinstance(like.inputs, Brief | Replay):
            runs = 1 if like.counterexample else min(_BRIEF_FUZZ_RUNS, project.layout.config.fuzz.runs)
            variables |= {"FOUNDRY_FUZZ_RUNS": str(runs), "FOUNDRY_INVARIANT_RUNS": "1"}
        if like.inputs == Brief(capped=True):
            cap = str(min(_GAS_CAP, project.layout.config.test_gas_limit))
            variables |= {"FOUNDRY_GAS_LIMIT": cap, "FOUNDRY_BLOCK_GAS_LIMIT": cap}
        if isinstance(like.inputs, Reseeded) and not project.layout.config.fuzz.seed:
            variables["FOUNDRY_FUZZ_SEED"] = quoted(hex(project.layout.seed + like.inputs.offset))
        # Fuzz inputs depend on the number of threads.
        command = ["test", "--json", "--threads", "1", *project.arguments.for_test, *words]
        with tempfile.TemporaryFile() as file:
            done = project.forge(self._sandbox, command, variables, timeout, file)
            if done.timed_out:
                return ForgeRun(problem=Problem.TIMEOUT)
            entries, text, is_too_long = read_printed(file)
        if entries is None or (done.returncode and not _any_failed(entries)):
            log = self._sandbox.as_real(replace(done, stdout=text).log)
            return ForgeRun(problem=Problem.TOOLING, log=log, overflowed=is_too_long)
        names = {unit: project.name_of(unit, self._sandbox) for unit in {entry.unit for entry in entries}}
        by_suite = grouped(entries, lambda entry: (names[entry.unit], entry.suite))
        return ForgeRun(by_suite, outage="\n".join(_NODE_FAILED.findall(f"{done.stderr}\n{text}")[:5]))

    def entries_for(
        self, forge_run: ForgeRun, trial: Trial, aliases: Mapping[TestId, str]
    ) -> dict[TestId, ForgeResult]:
        wanted = set(trial.tests)
        found: dict[TestId, ForgeResult] = {}
        for suite, alias in aliases.items():
            entries: Iterable[ForgeResult] = forge_run.entries.get((suite.file, alias), ())
            if snapshots := self._plain.gas_snapshots:
                entries = snapshots.checked(suite.file, suite.suite, list(entries))
            for entry in entries:
                if entry.is_set_up:
                    reason = f"{entry.name} failed: {entry.reason}"
                    tests = self._plain.tests_of(test for test in trial.tests if test.whole_suite == suite)
                    seconds = entry.seconds / len(tests)
                    found |= {t: replace(entry, name=t.name, reason=reason, seconds=seconds) for t in tests}
                elif not wanted.isdisjoint([suite, test := suite._replace(name=entry.name)]):
                    found[test] = entry
        return found

    def is_cut_short(self, forge_run: ForgeRun, trial: Trial, entries: Mapping[TestId, ForgeResult]) -> bool:
        """Whether forge stopped before all of the trial's tests had run, though none of those failed."""
        return not (forge_run.problem or _any_failed(entries.values())) and bool(
            self._missing(trial, entries)
        )

    def conclude(self, forge_run: ForgeRun, trial: Trial, entries: Mapping[TestId, ForgeResult]) -> Run:
        if forge_run.problem:
            return Run(problem=forge_run.problem, log=forge_run.log)
        if isinstance(trial.program, Original) and forge_run.outage and not _any_failed(entries.values()):
            self._plain.pass_despite_outages.update(entries)
        if outage := self._outage(forge_run, entries):
            return Run(problem=Problem.TOOLING, log=outage)
        if self.is_cut_short(forge_run, trial, entries):
            problem = f"it lists {self._missing(trial, entries)[0]}, but gave no result for it"
            if isinstance(trial.program, Original):
                raise not_understood(problem)
            return Run(problem=Problem.TOOLING, log=f"forge: {problem}")
        return Run({test: self._result(test, entry) for test, entry in entries.items()})

    def _missing(self, trial: Trial, entries: Mapping[TestId, ForgeResult]) -> list[TestId]:
        # For a whole suite forge lists names, once for each overload that the filters let in.
        listed = Counter(
            test for suite in trial.tests if not suite.name for test in self._plain.listed[suite]
        )
        listed -= Counter(test.without_parameters for test in entries)
        return [*listed, *(test for test in trial.tests if test.name and test not in entries)]

    def _outage(self, forge_run: ForgeRun, entries: Mapping[TestId, ForgeResult]) -> str:
        """A failure's reason is the project's own text, unless the test can use a node."""
        for test, entry in entries.items():
            has_failed = entry.outcome is Outcome.FAILED
            # A test that goes on after a failed request has not seen what the real node would have said.
            is_spoilt = forge_run.outage and (has_failed or test not in self._plain.pass_despite_outages)
            if is_spoilt or (has_failed and self._failed_to_fork(test, entry)):
                return f"{test}: {entry.reason}\n{forge_run.outage}".strip()
        return ""

    def _failed_to_fork(self, test: TestId, entry: ForgeResult) -> bool:
        by_cheatcode = (
            Effect.USES_NETWORK in effect_of(name) for name in _FAILED_CHEATCODE.findall(entry.reason)
        )
        is_worded_so = any(by_cheatcode) or "EVM error; database error" in entry.reason
        return is_worded_so and self._plain.analysis.footprint(test).uses_network

    def _result(self, test: TestId, entry: ForgeResult) -> Result:
        has_input = (
            entry.outcome is Outcome.FAILED and entry.kind is not TestKind.UNIT and not entry.is_set_up
        )
        # forge drops the logs of fixtures, of `beforeTestSetup`, of a skipped test and of most random runs.
        is_simple = entry.is_unit_test and entry.outcome is not Outcome.SKIPPED
        return Result(
            entry.outcome,
            entry.seconds,
            entry.kind,
            entry.reason,
            short_of_gas=entry.ran_out_of_gas,
            counterexample=self.failures.counterexample(entry) if has_input else "",
            notes=entry.notes,
            failed_to_deploy=entry.failed_to_deploy,
            has_all_logs=is_simple and not self._plain.prepares_each_test(test.whole_suite),
        )


def _any_failed(entries: Iterable[ForgeResult]) -> bool:
    return any(entry.outcome is Outcome.FAILED for entry in entries)


def exactly(names: Iterable[str]) -> str:
    """A pattern for these names and no others."""
    return "^(?:" + "|".join(sorted({re.sub(r"[^\w,]", r"\\\g<0>", name) for name in names})) + ")$"
