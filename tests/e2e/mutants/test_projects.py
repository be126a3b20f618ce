"""Projects as people lay them out."""

import pytest

from core.solidity import install
from tests.e2e.mutants.support import ADDER, CONFIG, VM, digest, mutate, project, write

TEST_ADD = "function test_add() public { require(new Adder().add(2, 2) == 4); }"
ADDER_STATUSES = {
    "a - b": "Killed",
    "a * b": "Survived",
    "a / b": "Killed",
    "a % b": "Killed",
    "a ** b": "Survived",
}


def library(name, value):
    return f"library {name} {{ function get() internal pure returns (uint) {{ return {value} + 0; }} }}"


def test_every_kind_of_dependency(tmp_path):
    root = tmp_path / "my größe [1]" / "app"
    write(
        root,
        {
            "foundry.toml": f"""
                [profile.default]
                solc = "0.7.0"
                [profile.ci]
                extends = "../base.toml"
                solc = "0.8.28"
                src = "contracts"
                libs = ["lib", "node_modules", "dependencies"]
                allow_paths = ["../sibling/extra"]
                remappings = ["sibling/=../sibling/src/", "self/={root}/contracts/"]
                fs_permissions = [{{ access = "read", path = "{root}/data" }}]
                [external.understudy]
                mutations = ["binary-op"]
                """,
            "../base.toml": '[profile.ci]\ndeny = "warnings"\ndynamic_test_linking = true\n',
            ".env": "FOUNDRY_PROFILE=ci\nSUM=4\nFORGE_ALLOW_FAILURE=true\nFORGE_GAS_REPORT=true\n",
            "remappings.txt": "@soldeer/=dependencies/pkg-1.0/\n",
            "data/w": "four",
            "lib/forged/src/A.sol": library("A", 1),
            "node_modules/@npm/pkg/B.sol": library("B", 1),
            "dependencies/pkg-1.0/C.sol": library("C", 1),
            "../sibling/src/D.sol": 'import "../extra/E.sol";' + library("D", 1),
            "../sibling/extra/E.sol": library("E", 1),
            "../elsewhere/Linked.sol": """
                library Linked { function neg(int x) public pure returns (int) { return 0 - x; } }""",
            "script/Deploy.s.sol": library("Deploy", 1),
            "contracts/mocks/Mock.sol": library("Mock", 1),
            "contracts/Adder.sol": """
                import "forged/A.sol"; import "@npm/pkg/B.sol";
                import "@soldeer/C.sol"; import "sibling/D.sol";
                // Gebühr → 手数料
                """
            + ADDER,
            "contracts/Checks.sol": f"""
                import "self/Adder.sol"; import "./linked/Linked.sol";
                {VM}
                contract Checks {{
                    function test_add() public {{ require(new Adder().add(1 + 1, 2) == vm.envUint("SUM")); }}
                    function test_data() public view {{ require(bytes(vm.readFile("data/w")).length == 4); }}
                    function test_linked() public pure {{ require(Linked.neg(int(E.get())) == -1); }}
                }}""",
        },
    )
    (root / "contracts/linked").symlink_to(root.parent / "elsewhere")
    source = root / "contracts/Adder.sol"
    source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    before = digest(tmp_path)
    outcome = mutate(tmp_path, "--root", root, "--verify", 3)
    outcome.folder = root
    assert list(outcome.report["files"]) == ["contracts/Adder.sol", "contracts/linked/Linked.sol"]
    assert outcome.statuses == ADDER_STATUSES | dict.fromkeys(["0 + x", "0 * x", "0 / x", "0 % x"], "Killed")
    assert not outcome.rebuilt
    assert digest(tmp_path) == before


def test_a_symlinked_source_folder_and_temporary_folder(tmp_path):
    root = project(tmp_path / "app", ADDER, TEST_ADD)
    (root / "src").rename(tmp_path / "real")
    (root / "src").symlink_to("../real")
    (tmp_path / "temp").mkdir()
    (tmp_path / "link").symlink_to("temp")
    outcome = mutate(root, "--mutations", "binary-op", env={"TMPDIR": str(tmp_path / "link")})
    assert outcome.statuses == ADDER_STATUSES
    assert list(outcome.report["files"]) == ["src/Code.sol"]


@pytest.mark.parametrize("runs", [1, 999_999])
def test_via_ir(tmp_path, runs):
    folder = project(tmp_path, ADDER, TEST_ADD, f"via_ir = true\noptimizer_runs = {runs}")
    outcome = mutate(folder, "--mutations", "binary-op")
    assert outcome.statuses == ADDER_STATUSES
    assert not outcome.rebuilt


def test_the_oldest_and_a_recent_compiler_in_one_project(tmp_path):
    files = {"foundry.toml": "[profile.default]\n"}
    for version in "0.6.0", "0.7.6", "0.8.35":
        name, pragma = "v" + version.replace(".", ""), f"pragma solidity {version};\n"
        files[f"src/{name}.sol"] = pragma + ADDER
        files[f"test/{name}.t.sol"] = f'{pragma}import "../src/{name}.sol"; contract Suite {{ {TEST_ADD} }}'
    outcome = mutate(write(tmp_path, files), "--mutations", "binary-op")
    assert len(outcome.report["files"]) == 3
    for file in outcome.report["files"].values():
        assert {m["replacement"]: m["status"] for m in file["mutants"]} == ADDER_STATUSES
    assert "Using solc-js 0.7.6 from npm" in outcome.err or not install.obtain((0, 7, 6)).is_javascript
    assert not outcome.rebuilt


def test_immutables_before_they_could_be_assigned_in_a_branch(tmp_path):
    files = {
        "foundry.toml": '[profile.default]\nsolc = "0.7.6"\n',
        "src/C.sol": "contract C { int public immutable x; constructor(int a) { x = a; } }",
        "test/C.t.sol": """import "../src/C.sol";
            contract T { function test() public { require(new C(-1).x() == -1); } }""",
    }
    outcome = mutate(write(tmp_path, files))
    assert outcome.statuses == {"0": "Killed", "1": "Killed", "(-1)": "Survived"}
    assert not outcome.rebuilt


@pytest.mark.parametrize("place", ["svm", "solcx", "variable"])
def test_the_compiler_is_found_where_other_tools_keep_it(tmp_path, place):
    real = install.obtain((0, 8, 28)).path
    path = (
        tmp_path
        / {"svm": ".svm/0.8.28/solc-0.8.28", "solcx": ".solcx/solc-v0.8.28", "variable": "mine"}[place]
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\ntouch "{tmp_path}/used"\nexec "{real}" "$@"\n')
    path.chmod(0o755)
    env = {"HOME": str(tmp_path), "SOLCX_BINARY_PATH": ""} | (
        {"FOUNDRY_SOLC": str(path)} if place == "variable" else {}
    )
    assert "a * b" in mutate(project(tmp_path / "app", ADDER, TEST_ADD), "--list", env=env).out
    assert (tmp_path / "used").exists()


def test_narrowing(tmp_path):
    other = ADDER.replace("Adder", "Other").replace("}", "} function sub(uint a) public pure { a--; }", 1)
    write(tmp_path, {"foundry.toml": CONFIG, "src/A.sol": ADDER + other, "src/b/B.sol": library("B", 2)})

    def listed(*words):
        return [line.split("  ") for line in mutate(tmp_path, "--list", *words).out.splitlines()]

    assert {row[1] for row in listed("src/b")} == {"src/b/B.sol:3"}
    assert {row[3] for row in listed("--contract", "Other", "--functions", "sub")} == {"a--", "a--;"}
    sampled = listed("--num-mutants", 3, "--seed", 1)
    assert len(sampled) == 3
    assert sampled == listed("-n", 3, "-s", 1) != listed("-n", 3, "-s", 2)
    assert not (tmp_path / "understudy-out").exists()


def test_forge_arguments_and_overloaded_tests(tmp_path):
    tests = """
        function test_add() public { require(new Adder().add(2, 2) == 4); }
        function test_add(uint8 x) public { require(new Adder().add(x, 3) == uint(x) + 3); }
        function test_red() public pure { revert(); }"""
    words = (
        "--mutations",
        "binary-op",
        "--",
        "--match-test",
        r"test_add\(\)|red",
        "--nmt=red",
        "-vvv",
        "--optimize",
    )
    assert mutate(project(tmp_path, ADDER, tests), *words).statuses == ADDER_STATUSES
