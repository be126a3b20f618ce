"""A test tool that follows a script, so that judging can be tested without forge."""

from dataclasses import fields, replace
from functools import partial
from types import SimpleNamespace

from core.campaign.judging.judge import RebuildJudge, SwitchJudge, judge_by_every_test
from core.campaign.judging.ranking import Ranker
from core.campaign.judging.selection import Selector
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Reach, Trust
from core.campaign.preparation.switching import SwitchedMutants
from core.campaign.programs import Extent, MutantOn, NoMutantOn, Original, Rebuilt, SwitchedBuild
from core.campaign.scheduler import Scheduler
from core.campaign.tool import Footprint
from core.campaign.trial import Brief, Outcome, Problem, Replay, Reseeded, Result, Run, TestId, TestKind
from core.mutation.mutant import Member, Mutant
from core.mutation.schemata import switch
from core.solidity.source import Edit, Source, Span

SOURCE = Source("src/Vault.sol", "contract Vault { function pay() public { owed = 0; } }")
MEMBER = Member("Vault", "pay", Span(17, 52), Span(39, 52))
MUTANT = Mutant("m", "literal", SOURCE, (Edit(Span(48, 49), "1"),), MEMBER, ())
NUMBER = PROBE = switch.FIRST_NUMBER
HERE = frozenset([MUTANT.declaration])


def id_of(name):
    """A test whose name starts with z is in a second file."""
    return TestId("test/Z.t.sol" if name.startswith("z") else "test/A.t.sol", "Suite", name)


def footprint(**given):
    nothing = {field.name: False if field.type is bool else frozenset() for field in fields(Footprint)}
    usual = {"files": frozenset([SOURCE.path]), "named": HERE, "callable": HERE, "measured": None}
    return Footprint(**nothing | usual | given)


def reach(name, seconds=0.001, **given):
    """By default, a unit test that is known to run the mutant."""
    in_footprint = {field.name: given.pop(field.name) for field in fields(Footprint) if field.name in given}
    usual = Reach(
        id_of(name),
        seconds,
        TestKind.UNIT,
        Trust.FULL,
        footprint(**in_footprint),
        frozenset([PROBE]),
        is_complete=True,
        is_sample=False,
        sees_unreached_code=False,
    )
    return replace(usual, **given)


def fuzz(name, **given):
    return replace(reach(name, 2, brief_seconds=0.01, **given), kind=TestKind.FUZZ, is_complete=False)


def fails(name, **details):
    return {name: Result(Outcome.FAILED, **details)}


def passes(name, **details):
    return {name: Result(Outcome.PASSED, **details)}


def describe(trial):
    """As in "switched traced: a b, brief"."""
    program = {MutantOn: "switched", NoMutantOn: "off", Original: "original", Rebuilt: "rebuilt"}[
        type(trial.program)
    ]
    is_lean = getattr(trial.program, "extent", None) is Extent.TESTS
    program = "lean" if is_lean else program + " traced" * trial.is_traced
    match trial.inputs:
        case Brief(capped):
            inputs = ", capped" if capped else ", brief"
        case Replay(counterexample):
            inputs = f", replay {counterexample}"
        case Reseeded(offset):
            inputs = f", seed {offset}"
        case _:
            inputs = ""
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


def selector(reaches, *, mutant=MUTANT, probed=True, reads_address_bits=False):
    return Selector(reaches, {mutant: PROBE} if probed else {}, HERE if reads_address_bits else ())


def sharing(reaches, alone=()):
    return {found.test for found in reaches if found.test.name not in alone}


def ranker(reaches, alone=()):
    return Ranker({MUTANT: PROBE}, sharing(reaches, alone))


def judged(
    reaches, script, *, how="switch", switched=True, in_constructor=False, in_loop=False, cleared=(), alone=()
):
    """The verdict and the flaky tests. `how` is "switch", "screen", "rebuild" or "matrix"."""
    worker, mutant = ScriptedWorker(script), replace(MUTANT, steers_loop=in_loop)
    runner = SimpleNamespace(batch_seconds=1, sharing_key=lambda trial: None, new_worker=lambda: worker)
    graph = SimpleNamespace(
        observing=lambda observation: (),
        checking_modifiers=set,
        called_internally_from=lambda is_chosen: (),
        run_by_constructors_with_immutables=HERE if in_constructor else (),
    )
    analysis = SimpleNamespace(
        call_graph=graph, is_test_code=bool, footprint={found.test: found.footprint for found in reaches}.get
    )
    baseline = Baseline({found.test: Result(Outcome.PASSED) for found in reaches}, set(), 30)
    build = SwitchedBuild(None, [SOURCE.path])
    programs, left_out = (
        ({mutant: MutantOn(build, NUMBER)}, {}) if switched else ({}, {mutant: "it has no slot"})
    )
    judge = RebuildJudge(analysis, baseline)
    if how != "rebuild":
        mutants = SwitchedMutants(build, programs, {mutant: PROBE}, left_out)
        judge = SwitchJudge(analysis, baseline, mutants, reaches, sharing(reaches, alone), can_cap_gas=True)
    method = partial(judge_by_every_test, judge) if how == "matrix" else judge.judge
    method = judge.screen if how == "screen" else method
    (verdict,) = Scheduler(runner, 1).gather([method(mutant, set(map(id_of, cleared)))])
    assert not worker.script
    return verdict, baseline.flaky
