"""Which tests a mutant runs, and in what order."""

from dataclasses import replace

import pytest

from core.campaign.judging.ranking import attempts
from core.campaign.preparation.reach import Trust
from tests.unit.mutants.scripted import HERE, MUTANT, fuzz, id_of, ranker, reach, selector

NONE = frozenset()
EVENT = {"mutant": replace(MUTANT, only_logs=True)}

# The test, how the mutant differs from the usual one, and what the test is to it.
CASES = {
    "its probe was seen": (reach("a", named=NONE), {}, "reaches"),
    "its probe was not seen": (reach("a", probes=NONE), {}, "skipped"),
    "a fuzzer names the code": (fuzz("a", probes=NONE), {}, "reaches"),
    "no call of a fuzzer leads there": (fuzz("a", probes=NONE, named=NONE, callable=NONE), {}, "skipped"),
    "the probed run ended early": (reach("a", probes=NONE, is_complete=False), {}, "reaches"),
    "it ended early, and only a computed call leads there": (
        reach("a", probes=NONE, named=NONE, is_complete=False),
        {},
        "runs",
    ),
    "no probe fits, and the test names it": (reach("a"), {"probed": False}, "reaches"),
    "no probe fits, and no call leads there": (
        reach("a", named=NONE, callable=NONE),
        {"probed": False},
        "skipped",
    ),
    "it measures code that it imports": (reach("a", probes=NONE, sees_unreached_code=True), {}, "runs"),
    "it measures other code": (reach("a", probes=NONE, sees_unreached_code=True, files=NONE), {}, "skipped"),
    "it measures a contract that holds the code": (
        reach("a", probes=NONE, sees_unreached_code=True, sees_only=HERE),
        {},
        "runs",
    ),
    "it measures another contract": (
        reach("a", probes=NONE, sees_unreached_code=True, sees_only=NONE),
        {},
        "skipped",
    ),
    "only an event changes, and it reads none": (reach("a"), EVENT, "reaches, skipped"),
    "only an event changes, and it reads them": (reach("a", reads_logs=True), EVENT, "reaches"),
    "only an event changes, and it measures gas": (reach("a", trust=Trust.NONE), EVENT, "reaches, rebuilt"),
    "it makes a CREATE2 address that the code reads": (
        reach("a", hashes_code=True),
        {"reads_address_bits": True},
        "reaches, rebuilt",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_plan(case):
    test, options, expected = CASES[case]
    plan = selector([test], **options).select(options.get("mutant", MUTANT))
    words = ["reaches"] * len(plan.reached_by) + ["skipped"] * (not plan.tests)
    words += ["rebuilt" for chosen in plan.tests if chosen.trust is Trust.NONE]
    assert (", ".join(words) or "runs") == expected


def order(chooser, reaches):
    return [found.test.name + "?" * found.is_brief for found in chooser.ranked(MUTANT, attempts(reaches))]


@pytest.mark.parametrize(
    ("reaches", "options", "expected"),
    [
        ([reach("a", 0.2), reach("b", 0.1)], {}, ["b", "a"]),
        ([reach("a", 0.1), reach("test_pay", 0.2)], {}, ["test_pay", "a"]),
        ([reach("a", 0.1, probes=NONE), reach("b", 1)], {}, ["b", "a"]),
        ([reach("a", 0.01), reach("b", 0.1)], {"alone": "a"}, ["b", "a"]),
        ([fuzz("a"), reach("b", 5)], {}, ["a?", "b", "a"]),
    ],
)
def test_order(reaches, options, expected):
    assert order(ranker(reaches, **options), reaches) == expected


def test_what_killed_a_neighbour_goes_first():
    reaches = [reach("a", 0.1), reach("b", 1)]
    chooser = ranker(reaches)
    chooser.remember_kill(replace(MUTANT, id="neighbour"), id_of("b"))
    assert order(chooser, reaches) == ["b", "a"]
