"""One run of `forge test` in a worker's copy, from a clean state to results."""

import re
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core.campaign.protocol import Inputs, Outcome, Problem, Result, Run, TestId, Trial
from core.campaign.workspace import Mirror
from core.mutation import switch
from integrations.forge.arguments import quoted
from integrations.forge.project import ForgeProject
from integrations.forge.results import Entry, parse_entries

_MAX_PROBE_OUTPUT = 32_000_000
_BRIEF_FUZZ_RUNS = 16
_PROBED_DEPTH = 16  # calls of an invariant test; each logs hundreds of probes


@dataclass(frozen=True)
class Session:
    """What one run of forge reported, by the name of the suite."""

    entries: Mapping[tuple[str, str], Sequence[Entry]] = field(default_factory=dict)
    problem: Problem | None = None
    log: str = ""
    overflowed: bool = False


class Tester:
    def __init__(self, project: ForgeProject, mirror: Mirror) -> None:
        self._project = project
        self._mirror = mirror
        self._failures = mirror.at(project.layout.failures)

    def prepare(self, trial: Trial, aliases: Mapping[TestId, str]) -> None:
        """Lay out the inputs that forge tries first. `aliases` has the name that each suite runs under."""
        for suite, alias in aliases.items():
            for kind, folder in self._project.layout.saved_failures().items():
                if (saved := self._project.snapshot.at(folder) / "failures" / suite.suite).is_dir():
                    shutil.copytree(saved, self._failures / kind / "failures" / alias, dirs_exist_ok=True)
            if trial.counterexample:
                kind, _, text = trial.counterexample.partition(":")
                file = self._failure_file(kind, alias, trial.tests[0].name)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text)

    def clear(self) -> None:
        shutil.rmtree(self._failures, ignore_errors=True)

    def run(
        self, like: Trial, words: Sequence[str], variables: Mapping[str, str], timeout: float | None
    ) -> Session:
        """Run forge in the manner that the trial `like` asks for."""
        project, is_probe = self._project, like.program == switch.PROBE
        variables = dict(variables)
        if like.brief or like.counterexample:
            runs = 1 if like.counterexample else min(_BRIEF_FUZZ_RUNS, project.layout.config.fuzz.runs)
            variables |= {"FOUNDRY_FUZZ_RUNS": str(runs), "FOUNDRY_INVARIANT_RUNS": "1"}
        if is_probe:
            variables |= {"FOUNDRY_VERBOSITY": "2", "FOUNDRY_FUZZ_SHOW_LOGS": "true"}
            depth = min(_PROBED_DEPTH, project.layout.config.invariant.depth)
            variables["FOUNDRY_INVARIANT_DEPTH"] = str(depth)
        if like.reseed and not project.layout.config.fuzz.seed:
            variables["FOUNDRY_FUZZ_SEED"] = quoted(hex(project.layout.seed + like.reseed))
        # Fuzz inputs depend on the number of threads.
        command = ["test", "--json", "--threads", "1", *project.arguments.for_test, *words]
        done = project.forge(
            self._mirror, command, variables, timeout, _MAX_PROBE_OUTPUT if is_probe else None
        )
        if done.timed_out:
            return Session(problem=Problem.TIMEOUT)
        entries = parse_entries(done.stdout)
        if entries is None:
            return Session(
                problem=Problem.TOOLING, log=self._mirror.as_real(done.log), overflowed=done.overflowed
            )
        by_suite: dict[tuple[str, str], list[Entry]] = {}
        names = {unit: project.name_of(unit, self._mirror) for unit in {entry.unit for entry in entries}}
        for entry in entries:
            by_suite.setdefault((names[entry.unit], entry.suite), []).append(entry)
        return Session(by_suite)

    def entries_for(
        self, session: Session, trial: Trial, aliases: Mapping[TestId, str]
    ) -> dict[TestId, Entry]:
        wanted, found = set(trial.tests), {}
        for suite, alias in aliases.items():
            for entry in session.entries.get((suite.file, alias), ()):
                test = suite._replace(name=entry.name)
                if suite in wanted or test in wanted:
                    found[test] = entry
                elif entry.is_set_up:
                    found |= {test: entry for test in trial.tests if suite_of(test) == suite}
        return found

    def conclude(
        self, session: Session, entries: Mapping[TestId, Entry], short_of_gas: Collection[TestId] = ()
    ) -> Run:
        if session.problem:
            return Run(problem=session.problem, log=session.log)
        if outage := next((entry for entry in entries.values() if entry.is_rpc_failure), None):
            return Run(problem=Problem.TOOLING, log=f"{outage.suite}.{outage.name}: {outage.reason}")
        if not entries:
            return Run(problem=Problem.TOOLING, log="forge ran none of the tests that it was asked to")
        return Run({test: self._result(entry, test in short_of_gas) for test, entry in entries.items()})

    def _result(self, entry: Entry, short_of_gas: bool) -> Result:
        counterexample = ""
        if entry.outcome is Outcome.FAILED and entry.has_counterexample:
            kind = "invariant" if entry.inputs is Inputs.RANDOM_CALLS else "fuzz"
            if (file := self._failure_file(kind, entry.suite, entry.name)).is_file():
                counterexample = f"{kind}:{file.read_text()}"
        reason = f"{entry.name} failed: {entry.reason}" if entry.is_set_up else entry.reason
        return Result(
            entry.outcome, entry.seconds, entry.inputs, reason, short_of_gas, counterexample, entry.probes
        )

    def _failure_file(self, kind: str, suite: str, test: str) -> Path:
        return self._failures / kind / "failures" / suite / test.partition("(")[0]


def suite_of(test: TestId) -> TestId:
    return test._replace(name="")


def exactly(names: Iterable[str]) -> str:
    """A pattern for these names and no others."""
    return "^(?:" + "|".join(sorted({re.sub(r"[^\w,]", r"\\\g<0>", name) for name in names})) + ")$"
