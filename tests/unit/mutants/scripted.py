"""A test tool that follows a script, so that judging can be tested without forge."""

from dataclasses import fields, replace
from types import SimpleNamespace

from core.campaign.baseline import Baseline
from core.campaign.judge import RebuildJudge, SwitchJudge
from core.campaign.protocol import Footprint, Inputs, Outcome, Problem, Result, Run, TestId
from core.campaign.reach import Reach, Trust
from core.campaign.scheduler import Scheduler
from core.campaign.selection import Selector
from core.mutation import switch
from core.mutation.mutant import Home, Mutant
from core.solidity.source import Edit, Source, Span

SOURCE = Source("src/Vault.sol", "contract Vault { function pay() public { owed = 0; } }")
HOME = Home("Vault", "pay", Span(17, 52), Span(39, 52))
MUTANT = Mutant("m", "literal", SOURCE, (Edit(Span(48, 49), "1"),), HOME, ())
NUMBER = PROBE = switch.FIRST_NUMBER
HERE = frozenset([MUTANT.declaration])


def id_of(name):
    """A test whose name starts with z is in a second file."""
    return TestId("test/Z.t.sol" if name.startswith("z") else "test/A.t.sol", "Suite", name)


def footprint(**given):
    nothing = {field.name: False if field.type is bool else frozenset() for field in fields(Footprint)}
    usual = {"files": frozenset([SOURCE.path]), "named": HERE, "callable": HERE}
    return Footprint(**nothing | usual | given)


def reach(name, seconds=0.001, **given):
    """By default, a unit test that is known to run the mutant."""
    in_footprint = {field.name: given.pop(field.name) for field in fields(Footprint) if field.name in given}
    usual = Reach(
        id_of(name),
        seconds,
        Inputs.FIXED,
        Trust.FULL,
        footprint(**in_footprint),
        frozenset([PROBE]),
        is_complete=True,
        is_sample=False,
        sees_unreached_code=False,
    )
    return replace(usual, **given)


def fuzz(name, **given):
    return replace(reach(name, 2, brief_seconds=0.01, **given), inputs=Inputs.RANDOM, is_sample=True)


def fails(name, **details):
    return {name: Result(Outcome.FAILED, **details)}


def passes(name, **details):
    return {name: Result(Outcome.PASSED, **details)}


def describe(trial):
    """As in "switched traced: a b, brief"."""
    if isinstance(trial.program, int):
        program = ("off" if trial.program == switch.OFF else "switched") + " traced" * trial.traced
    else:
        program = "original" if trial.program is None else "lean" if trial.lean else "rebuilt"
    inputs = f", replay {trial.counterexample}" if trial.counterexample else ", brief" * trial.brief
    inputs += f", seed {trial.reseed}" if trial.reseed else ""
    return f"{program}: {' '.join(test.name for test in trial.tests)}{inputs}".strip()


class ScriptedWorker:
    """Each line of the script is the trial to expect, alone if its tests pass, or with the answer to it."""

    def __init__(self, script):
        self.script = [(line, {}) if isinstance(line, str) else line for line in script]

    def run(self, trials):
        (trial,) = trials
        assert self.script, f"one trial too many: {describe(trial)}"
        expected, answer = self.script.pop(0)
        assert describe(trial) == expected
        if isinstance(answer, Problem):
            return [Run(problem=answer, log="the log")]
        return [Run({test: answer.get(test.name, Result(Outcome.PASSED)) for test in trial.tests})]


def selector(reaches, *, mutant=MUTANT, probed=True, alone=(), reads_address_bits=False):
    probes = {mutant: PROBE} if probed else {}
    return Selector(reaches, probes, lambda test: test.name not in alone, HERE if reads_address_bits else ())


def judged(reaches, script, *, how="switch", switched=True, in_constructor=False, cleared=(), alone=()):
    """The verdict and the flaky tests. `how` is "switch", "rebuild" or "matrix"."""
    worker = ScriptedWorker(script)
    runner = SimpleNamespace(
        batch_seconds=1,
        footprint={found.test: found.footprint for found in reaches}.get,
        call_graph=lambda: SimpleNamespace(
            run_by_constructors_with_immutables=lambda: HERE if in_constructor else ()
        ),
        sharing_key=lambda trial: None,
        new_worker=lambda: worker,
    )
    baseline = Baseline({found.test: Result(Outcome.PASSED) for found in reaches}, set(), 30)
    judge = RebuildJudge(runner, baseline)
    if how != "rebuild":
        judge = SwitchJudge(
            runner, baseline, selector(reaches, alone=alone), {MUTANT: NUMBER} if switched else {}
        )
    method = judge.judge_by_every_test if how == "matrix" else judge.judge
    (verdict,) = Scheduler(runner, 1).gather([method(MUTANT, set(map(id_of, cleared)))])
    assert not worker.script
    return verdict, baseline.flaky
