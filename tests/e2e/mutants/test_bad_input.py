"""A clear message and the right exit code; never a score or a traceback."""

import os
import shutil

import pytest

from tests.e2e.mutants.support import ADDER, CONFIG, mutate, project, write

GREEN = "function test_add() public { require(new Adder().add(2, 2) == 4); }"


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["--mutations", "binary-opp"], 2, "Did you mean 'binary-op-mutation'?"),
        (["--functions", "ad"], 2, "Did you mean 'add'?"),
        (["--contract", "Addr"], 2, "Did you mean 'Adder'?"),
        (["src/Missing.sol"], 2, "Missing.sol does not exist"),
        (["--jobs", "0"], 2, "jobs is 0"),
        (["--strategy", "quick"], 2, "'switch' or 'rebuild'"),
        (["--mutations", "elim-delegate"], 2, "nothing to mutate"),
        (["--outdir", "src"], 2, "holds files that Understudy did not write"),
        (["--root", "src"], 2, "no foundry.toml"),
        (["--", "--watch"], 2, "--watch cannot be used"),
        (["--", "--via-irr"], 2, "Did you mean '--via-ir'?"),
        (["--", "--match-test", "nothing"], 3, "no test matches"),
    ],
)
def test_bad_usage(tmp_path, words, code, message):
    assert message in mutate(project(tmp_path, ADDER, GREEN), *words, expect=code).err
    assert not (tmp_path / "understudy-out").exists()


@pytest.mark.parametrize(
    ("files", "code", "message"),
    [
        ({"foundry.toml": "[profile.default\n"}, 2, "line 1"),
        ({"foundry.toml": CONFIG + 'optimizer_runs = "many"'}, 2, "optimizer_runs"),
        ({"foundry.toml": CONFIG + "[external.understudy]\njob = 2"}, 2, "Did you mean 'jobs'?"),
        ({"understudy.toml": 'timeout = "soon"'}, 2, "understudy.toml: timeout is 'soon'"),
        ({"foundry.toml": '[profile.default]\nsolc = "./nowhere"'}, 2, "does not exist"),
        (
            {"foundry.toml": '[profile.default]\nsolc = "0.8.99"\noffline = true'},
            2,
            "solc 0.8.99 is not installed",
        ),
        ({"src/Code.sol": ADDER.replace("a + b", "a + c")}, 3, "src/Code.sol:3"),
        ({"src/Code.sol": 'import "gone/Gone.sol";' + ADDER}, 3, "Gone.sol"),
        (
            {"test/Code.t.sol": "contract T { function test() public { missing(); } }"},
            3,
            "Undeclared identifier",
        ),
        (
            {"test/Code.t.sol": 'contract T { function test_red() public { revert("no"); } }'},
            3,
            "test_red(): no",
        ),
        (
            {
                "test/Code.t.sol": "contract T { function setUp() public { revert(); }"
                "function test() public {} }"
            },
            3,
            "setUp()",
        ),
        ({"test/Code.t.sol": "contract T {}"}, 3, "no test matches"),
    ],
)
def test_bad_project(tmp_path, files, code, message):
    folder = write(project(tmp_path, ADDER, GREEN), files)
    assert message in mutate(folder, expect=code).err


def test_no_forge(tmp_path):
    assert "forge is not on PATH" in mutate(project(tmp_path, ADDER, GREEN), expect=2, env={"PATH": ""}).err


def test_no_compiler_and_no_way_to_get_one(tmp_path):
    folder = write(project(tmp_path, ADDER, GREEN), {"foundry.toml": '[profile.default]\nsolc = "0.4.0"'})
    only_forge = os.path.dirname(shutil.which("forge"))  # noqa: PTH120
    error = mutate(folder, expect=2, env={"PATH": only_forge}).err
    assert "cannot get solc 0.4.0" in error
    assert "Node.js and npm are not on PATH" in error


def test_a_source_past_the_size_limit(tmp_path):
    folder = project(tmp_path, ADDER + "\n//" + "x" * 2_000_000, GREEN)
    assert "larger than the limit" in mutate(folder, "--list", expect=2).err
