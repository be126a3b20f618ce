"""Real or stub, for each source and each symbol."""

from pathlib import Path

import pytest

from core.c.link_plan import LinkPlan, Precedence, Provider, TestScope

REAL, SOURCE_STUB, HEADER_STUB, WEAK_DEFAULT, LIBRARY, PART_STUB, MISSING = Precedence


def provider(precedence, symbols):
    return Provider(precedence, frozenset(symbols.split()))


def plan_of(*providers, use_stubs=True):
    """The system has `read`, and nothing else."""
    plan = LinkPlan(TestScope(set(), use_stubs=use_stubs), lambda symbol: symbol == "read")
    for each in providers:
        plan.add(each)
    return plan


@pytest.mark.parametrize(
    ("library", "source", "use_stubs", "covered", "real"),
    [
        ("logic", "any.c", True, True, True),
        ("board", "tested.c", True, True, True),
        ("board", "any.c", True, False, False),
        ("board", "any.c", False, False, True),
    ],
)
def test_a_source_is_real_if_it_is_under_test_or_stubs_are_off(library, source, use_stubs, covered, real):
    scope = TestScope({"logic"}, {Path("tested.c")}, use_stubs)
    assert (scope.covers(library, Path(source)), scope.is_real(library, Path(source))) == (covered, real)


@pytest.mark.parametrize(
    ("symbol", "defined_by", "winner", "hidden_in", "may_be_weak"),
    [
        ("f", [], MISSING, [], True),
        ("f", [SOURCE_STUB, REAL], REAL, [SOURCE_STUB, HEADER_STUB, PART_STUB], True),
        ("f", [HEADER_STUB], HEADER_STUB, [HEADER_STUB, PART_STUB], True),
        ("f", [WEAK_DEFAULT], WEAK_DEFAULT, [PART_STUB], False),
        ("f", [WEAK_DEFAULT, HEADER_STUB], HEADER_STUB, [HEADER_STUB, PART_STUB], False),
        ("f", [PART_STUB, LIBRARY], LIBRARY, [PART_STUB], True),
        ("f", [PART_STUB], PART_STUB, [PART_STUB], True),
        ("read", [], LIBRARY, [PART_STUB], False),
        ("read", [HEADER_STUB], HEADER_STUB, [HEADER_STUB, PART_STUB], False),
        ("main", [REAL], REAL, [], True),
    ],
)
def test_who_wins_and_which_stubs_give_way(symbol, defined_by, winner, hidden_in, may_be_weak):
    plan = plan_of(*(provider(precedence, symbol) for precedence in defined_by))
    assert plan.winner(symbol) is winner
    assert [s for s in (SOURCE_STUB, HEADER_STUB, PART_STUB) if plan.must_hide(symbol, s)] == hidden_in
    assert plan.may_be_weak(symbol) == may_be_weak


def test_with_stubs_off_every_stub_gives_way():
    assert plan_of(use_stubs=False).must_hide("f", SOURCE_STUB)


def test_only_another_stub_can_share_its_variables():
    plan = plan_of(provider(REAL, "f_symbolic"), provider(SOURCE_STUB, "g_symbolic"))
    assert (plan.has_stub("f_symbolic"), plan.has_stub("g_symbolic")) == (False, True)


PROVIDERS = {
    "stub": provider(SOURCE_STUB, "a b read"),
    "first": provider(REAL, "b c"),
    "second": provider(REAL, "c d"),
}


@pytest.mark.parametrize(
    ("undefined", "linked", "expected"),
    [
        ("a", "", "stub"),
        ("b", "", "first"),
        ("c", "", "first"),
        ("read", "", "stub"),
        ("d a b", "", "first second stub"),
        ("b", "first", "stub"),  # `first` turned out to define it weakly
        ("unknown", "", ""),
    ],
)
def test_what_is_linked_next(undefined, linked, expected):
    found = plan_of(*PROVIDERS.values()).providers_for(
        undefined.split(), [*map(PROVIDERS.get, linked.split())]
    )
    assert found == [*map(PROVIDERS.get, expected.split())]


def test_what_the_system_may_not_supply_gets_a_stand_in():
    assert plan_of().needing_stand_ins({"read", "remove"}) == {"remove"}
