"""What the notes of watched runs say about a mutant and a test."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from core.campaign.judging.infections import Infection, Infections
from core.campaign.preparation.reach import Trust
from core.campaign.preparation.switching import SwitchedMutants
from core.mutation.infection import Condition, HarmlessIf, Watch
from core.mutation.schemata.notes import NUMBER_BITS, Fact, Notes, read_notes
from core.mutation.schemata.slots import ValueSlot
from tests.unit.mutants.scripted import HERE, MUTANT, PROBE, fuzz, reach

WATCH, NUMBER = Watch(MUTANT.source.path, ValueSlot(MUTANT.span), MUTANT.span, ()), 300
RULE = HarmlessIf((Condition(WATCH, (Fact.BELOW, Fact.LEFT_IS_ZERO | Fact.FITS, Fact.COMPLETED)),))
SILENT, FINE = [], [Fact.BELOW]


def note(facts):
    return NUMBER | facts << NUMBER_BITS


def infections_of(test, rule=RULE, inside_tests=()):
    mutant = replace(MUTANT, harmless_if=rule)
    graph = SimpleNamespace(
        run_by_constructors_with_immutables=(),
        checking_modifiers=lambda: {"onlyOwner"},
        called_internally_from=lambda is_chosen: inside_tests,
    )
    switched = SwitchedMutants(probes={mutant: PROBE}, watches={WATCH: NUMBER})
    return mutant, Infections(SimpleNamespace(call_graph=graph, is_test_code=bool), switched, [test])


@pytest.mark.parametrize(
    ("facts", "test", "rule", "expected"),
    [
        ([Fact.BELOW, Fact.LEFT_IS_ZERO | Fact.FITS], {}, {}, Infection.HARMLESS),
        (SILENT, {}, {}, Infection.POSSIBLE),
        ([Fact.BELOW, Fact.FITS], {}, {}, Infection.POSSIBLE),
        (SILENT, {"probes": frozenset()}, {}, Infection.UNREACHED),
        (FINE, {"has_every_fact": False}, {}, Infection.POSSIBLE),
        (FINE, {"trust": Trust.PASSES_ONLY}, {}, Infection.POSSIBLE),
        (FINE, {"gas_limited": HERE}, {}, Infection.POSSIBLE),
        (FINE, {"gas_limited": HERE, "limits_gas": True}, {}, Infection.HARMLESS),
        (FINE, {"records_reads": True}, {}, Infection.POSSIBLE),
        (FINE, {"counts_calls": True}, {}, Infection.HARMLESS),
        (FINE, {"counts_calls": True}, {"drops_calls": True}, Infection.POSSIBLE),
        (FINE, {}, {"drops_modifier": "onlyOwner"}, Infection.HARMLESS),
        (FINE, {}, {"drops_modifier": "nonReentrant"}, Infection.POSSIBLE),
    ],
)
def test_a_complete_run(facts, test, rule, expected):
    test = reach("a", **{"facts": list(map(note, facts)), "has_every_fact": True} | test)
    mutant, infections = infections_of(test, replace(RULE, **rule))
    assert infections.of(mutant, test) is expected


def test_a_call_dropped_inside_a_test_may_have_used_up_a_prank():
    test = reach("a", facts=[note(Fact.BELOW)], has_every_fact=True)
    mutant, infections = infections_of(test, replace(RULE, drops_calls=True), inside_tests=HERE)
    assert infections.of(mutant, test) is Infection.POSSIBLE


@pytest.mark.parametrize(("completed", "expected"), [(5, Infection.HARMLESS), (4, Infection.POSSIBLE)])
def test_a_long_test_is_unknown_until_it_is_watched(completed, expected):
    test = fuzz("a", can_be_watched=True)
    mutant, infections = infections_of(test)
    infections.learn(test.test, Notes(), [])
    assert (infections.of(mutant, test), infections.numbers_for([mutant], [test.test])) == (
        Infection.UNKNOWN,
        {NUMBER},  # its brief run has reached the probe already
    )
    counts = {PROBE: 1, note(Fact.ENTERED): 5, note(Fact.COMPLETED): completed}
    infections.learn(test.test, read_notes(counts), [mutant])
    assert infections.of(mutant, test) is expected


@pytest.mark.parametrize(
    ("reversed_on", "seen", "expected"),
    [
        (Fact.EQUAL | Fact.ABOVE, [Fact.EQUAL, Fact.BELOW], True),
        (Fact.EQUAL | Fact.ABOVE, [Fact.EQUAL, Fact.ABOVE], False),
        (Fact.EQUAL, [Fact.EQUAL, Fact.ABOVE], True),
        (Fact.EQUAL, [], False),
    ],
)
def test_a_run_with_a_reversal_stands_for_the_mutants_that_agree_with_it(reversed_on, seen, expected):
    rule = HarmlessIf((Condition(WATCH, (Fact.BELOW,), reversed_on),))
    mutant, infections = infections_of(fuzz("a"), rule)
    assert infections.runs_like(mutant, note(Fact.EQUAL), Notes(facts=list(map(note, seen)))) is expected
