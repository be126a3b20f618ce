"""How trials are put into batches."""

import random
import time
from types import SimpleNamespace

import pytest

from core.campaign.programs import Original
from core.campaign.scheduler import Scheduler
from core.campaign.trial import Outcome, Problem, Result, Run, Trial
from tests.unit.mutants.scripted import id_of


def trial(name, seconds=0):
    return Trial(Original(), [id_of(name)], expected_seconds=seconds)


def scheduler(batches, jobs=1):
    """Tests with the same first letter can share a process, except x. One named with ! crashes it."""

    def run(trials):
        names = [found.tests[0].name for found in trials]
        batches.append(" ".join(names))
        if "raise" in names:
            raise OSError("the disk is full")
        problem = Problem.TOOLING if "!" in batches[-1] else None
        return [Run({found.tests[0]: Result(Outcome.PASSED)}, problem) for found in trials]

    def sharing_key(found):
        return found.tests[0].name[0].strip("x") or None

    worker = SimpleNamespace(run=run)
    return Scheduler(
        SimpleNamespace(batch_seconds=4, sharing_key=sharing_key, new_worker=lambda: worker), jobs
    )


@pytest.mark.parametrize(
    ("names", "seconds", "expected"),
    [
        ("a1 b1 a2", 0, ["a1 a2", "b1"]),
        ("x1 x2", 0, ["x1", "x2"]),
        ("a1 a2 a3", 2, ["a1 a2", "a3"]),
        ("a1 a2 a! a4", 0, ["a1 a2 a! a4", "a1 a2", "a! a4", "a!", "a4"]),
    ],
)
def test_batches(names, seconds, expected):
    batches = []
    runs = scheduler(batches).run(trial(name, seconds) for name in names.split())
    assert batches == expected
    assert [bool(run.problem) for run in runs] == ["!" in name for name in names.split()]


def test_nothing_starts_after_the_deadline():
    batches = []
    assert scheduler(batches).gather([steps(["a1"])], time.monotonic() - 1) == batches == []


def test_a_workers_error_ends_the_others():
    with pytest.raises(OSError, match="disk"):
        scheduler([], jobs=3).run(map(trial, ["x1", "raise", "x2"]))


def steps(names):
    answered = []
    for name in names:
        answered += (yield trial(name)).results
    return [test.name for test in answered]


@pytest.mark.parametrize("seed", range(5))
def test_every_procedure_gets_its_own_answers(seed):
    dice = random.Random(seed)
    scripts = [[f"{dice.choice('abx')}{n}.{step}" for step in range(dice.randrange(4))] for n in range(200)]
    assert scheduler([], jobs=dice.randint(1, 4)).gather(map(steps, scripts)) == scripts


def test_the_worker_that_has_built_a_mutant_goes_on_with_it():
    batches = []
    scheduler(batches).gather([steps(["a1", "x1", "x2"]), steps(["a2", "x3", "x4"])])
    assert batches == ["a1 a2", "x3", "x4", "x1", "x2"]
