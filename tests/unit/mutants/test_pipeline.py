"""The stages of a campaign, on an executor that gives scripted answers."""

from contextlib import closing, nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest

from core.campaign.campaign import Campaign, Interrupted
from core.campaign.executor import DryRun
from core.campaign.options import Options, Strategy
from core.campaign.pipeline import run_campaign
from core.campaign.storage.evidence import Evidence
from core.campaign.storage.store import Store
from core.campaign.timing import Timing
from core.campaign.verdict import Recheck, Status, Verdict
from tests.unit.mutants.scripted import MUTANT, SOURCE, id_of

A, B = id_of("a"), id_of("b")
ONE, TWO = replace(MUTANT, id="1"), replace(MUTANT, id="2")
SURVIVED, BY_A, BY_B = Verdict(Status.SURVIVED), Verdict(Status.KILLED, A), Verdict(Status.KILLED, B)
UNCOVERED = Verdict(Status.NO_COVERAGE)
QUIET = SimpleNamespace(note=str, progress=lambda label, total: nullcontext(str))


class ScriptedExecutor:
    """Gives the answers in order. A test in their place turns flaky, and an exception is raised."""

    def __init__(self, *answers, fingerprint_of_b="b"):
        self.answers, self.asked = list(answers), []
        self.flaky, self.has_built = frozenset(), False
        self._evidence = Evidence({A: "a", B: fingerprint_of_b})

    def start(self, results):
        self.has_built = True

    def prepare(self, results):
        self.has_built, self.flaky = True, results.flaky
        return DryRun([A, B], [], {SOURCE.path: self._evidence}, self._evidence.fingerprints)

    def run(self, task, work):
        for mutant, verdict in work.mutants.items():
            self.asked.append((mutant.id, *verdict.tests_run))
            while (answer := self.answers.pop(0)) in (A, B):
                self.flaky |= {answer}
            if answer is KeyboardInterrupt:
                raise answer
            work.done(mutant, answer)


@pytest.fixture
def campaign(tmp_path):
    def run(executor, project="first", **options):
        def choose():
            return dict.fromkeys([ONE, TWO], Verdict(Status.PENDING))

        options = Options(Strategy.SWITCH, 1, **options)
        with closing(Store(tmp_path / "results.sqlite", str, "setup", project, fresh=False)) as store:
            return run_campaign(Campaign(options, choose, executor, store, QUIET, Timing(1), str.upper))

    return run


def statuses(results):
    return [verdict.status for verdict in results.verdicts.values()]


def test_an_unchanged_project_is_not_built_again(campaign):
    first = campaign(ScriptedExecutor(replace(BY_A, reason="key"), SURVIVED))
    second = campaign(executor := ScriptedExecutor())
    assert statuses(first) == statuses(second) == ["Killed", "Survived"]
    assert first.verdicts[ONE].reason == second.verdicts[ONE].reason == "KEY"
    assert (executor.has_built, second.tests) == (False, [A, B])


def test_after_a_change_a_survivor_meets_only_the_changed_test(campaign):
    campaign(ScriptedExecutor(BY_A, SURVIVED))
    results = campaign(executor := ScriptedExecutor(BY_B, fingerprint_of_b="edited"), project="second")
    assert executor.asked == [("2", A)]
    assert [verdict.is_reused for verdict in results.verdicts.values()] == [True, False]


def test_a_flaky_test_loses_its_earlier_kills(campaign):
    results = campaign(executor := ScriptedExecutor(BY_A, A, BY_B, SURVIVED))
    assert executor.asked == [("1",), ("2",), ("1",)]
    assert (statuses(results), results.flaky) == (["Survived", "Killed"], {A})
    assert campaign(ScriptedExecutor()).flaky == {A}


def test_an_interruption_keeps_the_verdicts_so_far(campaign):
    with pytest.raises(Interrupted) as caught:
        campaign(ScriptedExecutor(BY_A, KeyboardInterrupt))
    assert statuses(caught.value.results) == ["Killed", "Pending"]
    assert statuses(campaign(ScriptedExecutor(SURVIVED))) == ["Killed", "Survived"]


def test_a_recheck_that_differs_replaces_the_verdict(campaign):
    results = campaign(ScriptedExecutor(BY_A, SURVIVED, Recheck(SURVIVED, BY_B)), verify=1)
    assert results.verdicts[TWO].killer == campaign(ScriptedExecutor()).verdicts[TWO].killer == B
    assert not results.rechecks[TWO].agrees


def test_an_equivalent_survivor_is_ignored_only_when_that_is_asked(campaign):
    results = campaign(ScriptedExecutor(SURVIVED, SURVIVED, True, False), equivalents=True)
    assert statuses(results) == ["Ignored", "Survived"]
    assert statuses(campaign(ScriptedExecutor())) == ["Survived", "Survived"]


@pytest.mark.parametrize(
    ("stored", "found", "status", "reached_by", "infects"),
    [
        (Verdict(Status.SURVIVED, reached_by=[A, B], infects=[A, B]), UNCOVERED, "Survived", [A], [A]),
        (Verdict(Status.SURVIVED, reached_by=[B], infects=[B]), UNCOVERED, "NoCoverage", [], None),
        (UNCOVERED, Verdict(Status.SURVIVED, reached_by=[A], infects=[A]), "NoCoverage", [], None),
        (
            Verdict(Status.SURVIVED, reached_by=[A], infects=[]),
            Verdict(Status.SURVIVED, reached_by=[A, B], infects=[A, B]),
            "Survived",
            [A, B],
            [B],
        ),
        (SURVIVED, SURVIVED, "Survived", [], None),
    ],
)
def test_a_survivor_keeps_what_was_known_of_its_unchanged_tests(stored, found, status, reached_by, infects):
    verdict = found.after(stored.as_far_as([A]))
    assert (verdict.status, list(verdict.reached_by), verdict.infects) == (status, reached_by, infects)
