"""Verdicts on generated projects, against an edit and plain `forge test`."""

import json
import sys

import pytest

from benchmarks.generated import comparison, reference
from benchmarks.generated.project import Project, generate, supported
from core.solidity import install
from tests.e2e.mutants.support import ADDER, CONFIG, HEADER, REPOSITORY, SOLC, run

MUTANTS = 6  # of each project, as the reference compiles once for each


@pytest.fixture(autouse=True)
def compiler(monkeypatch):
    monkeypatch.setenv("FOUNDRY_SOLC", str(install.obtain(SOLC).path))


@pytest.mark.parametrize(
    ("seed", "features"),
    [
        (6, "stipend_refused,skip_in_set_up"),
        (2, "fuzz_fixture,proxy"),
        (4, "rare_branch,several_invariants"),
    ],
)
def test_verdicts_are_those_of_plain_forge(tmp_path, seed, features):
    script = REPOSITORY / "benchmarks/generated_verdicts.py"
    words = "--seeds", str(seed), "--features", features, "--mutants", str(MUTANTS)
    printed = run(tmp_path, [sys.executable, script, *words]).out
    assert f"1 projects, {MUTANTS} verdicts" in printed
    assert "0 differences, 0 by a fuzzer's luck" in printed


def test_all_features_pass_together_with_no_mutant(tmp_path):
    project = generate(2, supported(reference.forge_version()))
    project.write(tmp_path)
    outcome, output = reference.forge_test(tmp_path, project.variables)
    assert outcome is reference.Outcome.PASSES, output


def test_a_wrong_verdict_is_a_difference(tmp_path, monkeypatch):
    test = "contract Suite { function test_add() public { require(new Adder().add(2, 2) == 4); } }"
    files = {
        "foundry.toml": CONFIG,
        "src/Adder.sol": HEADER + ADDER,
        "test/Adder.t.sol": f'{HEADER}import "../src/Adder.sol";\n{test}',
    }
    column = ADDER.index("+") + 1
    location = {"start": {"line": 3, "column": column}, "end": {"line": 3, "column": column + 1}}
    claims = {"-": "Survived", "*": "Killed", "&&": "Killed"}
    mutants = [{"id": "m", "location": location, "replacement": r, "status": s} for r, s in claims.items()]
    (tmp_path / "report.json").write_text(json.dumps({"files": {"src/Adder.sol": {"mutants": mutants}}}))
    liar = tmp_path / "understudy"
    liar.write_text("#!/bin/sh\nmkdir understudy-out && cp ../report.json understudy-out/mutation.json\n")
    liar.chmod(0o755)
    monkeypatch.setattr(comparison, "UNDERSTUDY", liar)

    found = comparison.compare(Project({"src/Adder.sol": "adder"}, files, {}), tmp_path, [])
    assert [text.partition(", `+` to ")[2].partition(";")[0] for text in found.differences] == [
        "`-`: Understudy says Survived, but the edited project fails",
        "`*`: Understudy says Killed, but the edited project passes",
        "`&&`: Understudy says Killed, but the edited project does not compile",
    ]
