"""The trials that a judge asks for, in order, and the verdict that it draws from their answers."""

from types import SimpleNamespace

import pytest

from core.campaign.judging.confirmation import KillConfirmer
from core.campaign.judging.decisions import NeedsRebuild
from core.campaign.judging.on_rebuild import Rebuilder
from core.campaign.preparation.baseline import Baseline
from core.campaign.preparation.reach import Trust
from core.campaign.scheduler import Scheduler
from core.campaign.trial import Problem
from tests.unit.mutants.scripted import MUTANT, ScriptedWorker, fails, footprint, fuzz, judged, passes, reach

A, B, Z = reach("a"), reach("b"), reach("z")
FOUND = fails("a", counterexample="x")
OUTSIDE = reach("a", uses_outside=True)

# The tests, the script, the outcome, and perhaps options for `judged`.
CASES = {
    "a kill": ([A, B], [("switched: a b", fails("b"))], "Killed by b"),
    "a survivor": ([A, B], ["switched: a b"], "Survived"),
    "no test reaches it": ([reach("a", probes=frozenset())], [], "NoCoverage"),
    "tests that cleared it before do not run": ([A, B], ["switched: b"], "Survived", {"cleared": "a"}),
    "cheap tests go first": (
        [reach("a", 5), B, reach("c", 0.03)],
        ["switched: b", "switched: c", ("switched: a", fails("a"))],
        "Killed by a",
    ),
    "a test that runs alone joins no other": (
        [A, B],
        ["switched: b", "switched: a"],
        "Survived",
        {"alone": "a"},
    ),
    "a brief run cannot clear it": ([fuzz("a")], ["switched: a, brief", "switched: a"], "Survived"),
    "a fuzzer's input is replayed with no mutant on": (
        [fuzz("a")],
        [("switched: a, brief", FOUND), "off: a, replay x"],
        "Killed by a",
    ),
    "an input that the switches fail is left to a rebuild": (
        [fuzz("a")],
        [("switched: a, brief", FOUND), ("off: a, replay x", FOUND), "lean: a"],
        "Survived, rebuilt",
    ),
    "an input that fails anyway makes the test flaky": (
        [fuzz("a"), B],
        [("rebuilt: a b", FOUND), ("original: a, replay x", FOUND)],
        "Survived, rebuilt, flaky a",
        {"how": "rebuild"},
    ),
    "an input from a mutated fixture kills if every seed fails": (
        [fuzz("a", has_fixtures=True)],
        [
            ("switched: a, brief", FOUND),
            ("off: a, replay x", FOUND),
            ("switched: a, seed 1", FOUND),
            ("switched: a, seed 2", FOUND),
        ],
        "Killed by a",
    ),
    "a test of the outside must pass without it and fail again": (
        [OUTSIDE],
        [("switched: a", fails("a")), *["off: a"] * 4, ("switched: a", fails("a"))],
        "Killed by a",
    ),
    "a test of the outside that does not fail again is flaky": (
        [OUTSIDE],
        [("switched: a", fails("a")), *["off: a"] * 4, "switched: a"],
        "Survived, flaky a",
    ),
    "a crash of the control is no kill": (
        [OUTSIDE],
        [("switched: a", fails("a")), *[("off: a", Problem.TOOLING)] * 2],
        "RuntimeError",
    ),
    "a shortage of gas is left to a rebuild, even in a pass": (
        [reach("a", limits_gas=True)],
        [("switched traced: a", passes("a", short_of_gas=True)), ("lean: a", fails("a"))],
        "Killed by a, rebuilt",
    ),
    "a set-up that limits gas is traced once": (
        [reach(name, limits_gas=True, limits_only_set_up=True) for name in "abz"],
        ["switched traced: a z", "switched: b"],
        "Survived",
    ),
    "once it is deployed, only a kill is traced": (
        [fuzz("a")],
        [
            "switched traced: a, brief",
            ("switched: a", FOUND),
            "off: a, replay x",
            ("switched traced: a, replay x", fails("a", failed_to_deploy=True)),
            "lean:",
        ],
        "Killed by a",
        {"in_constructor": True},
    ),
    "screening leaves a long test for later": (
        [fuzz("a", is_long=True), B],
        ["switched: b", "switched: a, brief"],
        "Pending",
        {"how": "screen"},
    ),
    "a doubt in its brief run is settled at once": (
        [fuzz("a", is_long=True)],
        [("switched: a, brief", passes("a", short_of_gas=True)), ("lean: a", fails("a"))],
        "Killed by a, rebuilt",
        {"how": "screen"},
    ),
    "a timeout is left to a rebuild": (
        [A],
        [("switched: a", Problem.TIMEOUT), ("lean: a", Problem.TIMEOUT)],
        "Timeout, rebuilt",
    ),
    "a failure of a test that the probes fail is left to a full rebuild": (
        [reach("a", trust=Trust.PASSES_ONLY)],
        [("switched: a", fails("a")), "rebuilt: a"],
        "Survived, rebuilt",
    ),
    "a test that can tell the builds apart runs last, on a full rebuild": (
        [reach("a", trust=Trust.NONE, why_untrusted="measures gas"), B],
        ["switched: b", ("rebuilt: a", fails("a"))],
        "Killed by a, rebuilt",
    ),
    "an endless loop goes straight to a rebuild": (
        [A],
        [("switched: a, capped", fails("a", seconds=0.4)), "lean: a"],
        "Survived, rebuilt",
        {"in_loop": True},
    ),
    "a failure under the gas cap kills nothing": (
        [A],
        [("switched: a, capped", fails("a")), "switched: a"],
        "Survived",
        {"in_loop": True},
    ),
    "a lean rebuild takes one file": (
        [A, B, Z],
        ["lean: a b", "rebuilt: z"],
        "Survived, rebuilt",
        {"switched": False},
    ),
    "only a full rebuild shows that it does not compile": (
        [A],
        [("lean: a", Problem.COMPILER), ("rebuilt: a", Problem.COMPILER)],
        "CompileError, rebuilt",
        {"switched": False},
    ),
    "with no test to run it still has to compile": (
        [reach("a", probes=frozenset())],
        [("lean:", Problem.COMPILER)],
        "CompileError, rebuilt",
        {"switched": False},
    ),
    "a constructor that may always revert needs the optimiser's word": (
        [A],
        [
            ("switched traced: a", fails("a", failed_to_deploy=True)),
            ("lean:", Problem.COMPILER),
        ],
        "CompileError, rebuilt",
        {"in_constructor": True},
    ),
    "its kill stands if it compiles": (
        [A],
        [("switched traced: a", fails("a", failed_to_deploy=True)), "lean:"],
        "Killed by a",
        {"in_constructor": True},
    ),
    "one deployment shows that it does not always revert": (
        [A, B],
        [("switched traced: a", passes("a", failed_to_deploy=True)), "switched traced: b"],
        "Survived",
        {"in_constructor": True},
    ),
    "a pin that cannot follow": ([A], [("lean: a", Problem.PIN)], "Ignored, rebuilt", {"switched": False}),
    "a crash is tried once more": (
        [A],
        [("rebuilt: a", Problem.TOOLING), ("rebuilt: a", fails("a"))],
        "Killed by a, rebuilt",
        {"how": "rebuild"},
    ),
    "a second crash is an error": (
        [A],
        [("rebuilt: a", Problem.TOOLING)] * 2,
        "RuntimeError, rebuilt",
        {"how": "rebuild"},
    ),
    "a matrix goes on after a kill": (
        [A, B, Z],
        [("switched: a b z", fails("a") | fails("z")), ("switched: z", fails("z"))],
        "Killed by a z",
        {"how": "matrix"},
    ),
}


def test_a_file_that_has_killed_rebuilt_mutants_is_built_first_by_itself():
    reaches = [reach(name, trust=Trust.NONE) for name in "az"]
    worker = ScriptedWorker(
        [("rebuilt: a z", fails("z")), ("rebuilt: z", fails("z")), "rebuilt: z", "rebuilt: a"]
    )
    runner = SimpleNamespace(batch_seconds=1, sharing_key=lambda trial: None, new_worker=lambda: worker)
    baseline = Baseline({}, set(), 30)
    analysis = SimpleNamespace(footprint=lambda test: footprint())
    rebuilder = Rebuilder(baseline, KillConfirmer(analysis, baseline))
    need = NeedsRebuild("", [], [found.test for found in reaches], [])
    verdicts = Scheduler(runner, 1).gather(rebuilder.judge(MUTANT, reaches, need) for _ in range(3))
    assert [verdict.status for verdict in verdicts] == ["Killed", "Killed", "Survived"]
    assert not worker.script


@pytest.mark.parametrize("case", CASES)
def test_verdict(case):
    reaches, script, expected, *options = CASES[case]
    verdict, flaky = judged(reaches, script, **dict(*options))
    killers = " ".join(test.name for test in verdict.killers)
    words = [f"{verdict.status} by {killers}" if killers else verdict.status, *["rebuilt"] * verdict.rebuilt]
    assert ", ".join([*words, *(f"flaky {test.name}" for test in flaky)]) == expected


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("a timeout is left to a rebuild", "test/A.t.sol:Suite:a timed out on the switched build"),
        ("a shortage of gas is left to a rebuild, even in a pass", ":a ran out of gas on the switched build"),
        ("a test that can tell the builds apart runs last, on a full rebuild", ":a measures gas"),
        ("a lean rebuild takes one file", "src/Vault.sol:1 m is rebuilt: it has no slot"),
    ],
)
def test_the_reason_for_a_rebuild_is_logged(caplog, case, reason):
    reaches, script, _, *options = CASES[case]
    with caplog.at_level("INFO"):
        judged(reaches, script, **dict(*options))
    (message,) = caplog.messages
    assert message.endswith(reason)
