"""Findings, from made-up results."""

import random
from dataclasses import replace

import pytest

from core.campaign.verdict import Results, Status, Verdict
from core.mutation.patches import patch_mutant
from core.mutation.subject import Branch, Doubt, Stake, Subject, Topic
from core.report import wording
from core.report.findings import findings_in
from core.report.markdown import markdown
from core.report.mutation_json import About, from_mutation_json, mutation_json
from core.solidity.source import Source
from integrations.campaign import display
from tests.unit.mutants.scripted import MUTANT, id_of


def random_results(rng, count, files=3):
    verdicts = {}
    for number in range(count):
        branches = tuple(Branch(rng.choice("pq"), rng.random() < 0.5) for _ in range(rng.randrange(3)))
        subject = Subject(
            rng.choice(list(Topic)),
            rng.choice(list(Stake)),
            rng.choice(["p", "q", "größe <b> @everyone"]),
            branches,
            removes=rng.random() < 0.3,
            doubt=rng.choice([None] * 20 + list(Doubt)),
            caller=rng.choice([None, ("pay", branches[:1])]),
        )
        source = replace(MUTANT.source, path=f"src/größe/{'Long' * 9}{rng.randrange(files)}.sol")
        status = rng.choice([Status.SURVIVED, Status.NO_COVERAGE, Status.KILLED])
        tests = [id_of("a")] * (status is Status.SURVIVED)
        verdicts[replace(MUTANT, id=f"{number:010x}", source=source, subject=subject)] = Verdict(
            status, reached_by=tests, infects=rng.choice([None, [], tests])
        )
    return Results(verdicts)


@pytest.mark.parametrize("seed", range(10))
def test_each_survivor_is_in_one_finding_and_a_report_gives_the_same(seed):
    def summary(results):
        return {f.id: ({m.id for m in f.verdicts}, wording.label(f)) for f in findings_in(results)}

    results = random_results(random.Random(seed), 200)
    findings = findings_in(results)
    grouped = sorted(mutant.id for finding in findings for mutant in finding.verdicts)
    assert grouped == sorted(m.id for m in results.having(Status.SURVIVED, Status.NO_COVERAGE))
    assert len({finding.id for finding in findings}) == len(findings)
    order = [(finding.gap.doubt is not None, finding.stake) for finding in findings]
    assert order == sorted(order)
    assert all(wording.what_is_untested(finding).endswith(".") for finding in findings)
    assert summary(from_mutation_json(mutation_json(results, About("0")))[0]) == summary(results)


def test_a_long_list_is_cut_short(capsys, tmp_path):
    results = random_results(random.Random(0), 1500, files=600)
    findings = findings_in(results)
    page = markdown(results, findings)
    assert 50_000 < len(page.encode()) < 65_536
    assert f"\n{len(findings) - page.count('```diff')} more are in the HTML report" in page
    assert findings[0].id in page and "| All files |" in page
    display.summary(results, About("0"), tmp_path)
    printed = capsys.readouterr().out
    assert [finding.id in printed for finding in findings[:21]] == [True] * 20 + [False]
    assert f"{len(findings) - 20:,} more findings" in printed


@pytest.mark.parametrize("seed", range(20))
def test_a_patch_s_mutant_gives_the_patched_file(seed):
    rng = random.Random(seed)
    old, new = ("\n".join(rng.choices(["", "a;", "  // größe"], k=rng.randint(1, 5))) for _ in range(2))
    assert patch_mutant("x.patch", Source("A.sol", old), new).mutated().text == new
