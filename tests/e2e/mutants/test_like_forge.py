"""A campaign runs wherever plain `forge test` passes, and its verdicts are those of plain `forge test`."""

import json
import os

import pytest

from core.solidity import install
from tests.e2e.mutants.support import (
    ADDER,
    FORGES,
    SOLC,
    digest,
    forge_on_path,
    mutate,
    project,
    run,
    suites,
    write,
)

BINARY = "--mutations", "binary-op"
TEST_ADD = "function test_add() public { require(new Adder().add(2, 2) == 4); }"
# forge 1.7's output as 1.8 gives it: one result for all of a suite's invariants.
AS_FORGE_1_8 = """
    import json, os, subprocess, sys
    words = sys.argv[1:]
    if words[0] != "test" or "--threads" not in words:
        os.execv(REAL, [REAL, *words])
    words = [word for word in words if word != "--fail-fast"]
    done = subprocess.run([REAL, *words], stdout=subprocess.PIPE, text=True)
    suites = json.loads(done.stdout.splitlines()[-1])
    for results in (suite["test_results"] for suite in suites.values()):
        merged = {name: results.pop(name) for name in sorted(results) if name.startswith("invariant")}
        each = [{"name": n[:-2], "status": r["status"], "reason": r["reason"]} for n, r in merged.items()]
        failures = [result for result in each if result["status"] == "Failure"]
        for name in list(merged)[:1]:
            results[name] = merged[name] | {
                "status": "Failure" if failures else "Success", "reason": None, "counterexample": None,
                "invariant_failures": failures, "invariant_predicate_results": each if len(each) > 1 else []}
    print(json.dumps(suites))
    sys.exit(done.returncode)"""


def returning(name, body, extra=""):
    return f"contract {name} {{ {extra} function f(uint x) public pure returns (uint) {{ return {body}; }} }}"


def forge(folder, *words, **variables):
    run(folder, ["forge", *words, "--use", str(install.obtain(SOLC).path)], env=variables)


@pytest.mark.parametrize("version", ["oldest", "newest", "as 1.8"])
def test_code_that_no_logged_probe_shows(tmp_path, version):
    members = {
        "Fixture": (
            returning("Fixture", "x"),
            """function fixtureN() public returns (uint[] memory n) {
                n = new uint[](1);
                n[0] = new Fixture().f(5);
            }
            function tableN(uint n) public pure { require(n == 5); }""",
        ),
        "FuzzFixture": (
            returning("FuzzFixture", "x"),
            """function secret() internal view returns (uint) { return uint(keccak256(abi.encode(this))); }
            function fixtureN() public returns (uint[] memory n) {
                n = new uint[](1);
                n[0] = secret() ^ (new FuzzFixture().f(5) == 5 ? 1 : 0);
            }
            function testFuzz(uint n) public view { require(n != secret()); }""",
        ),
        "Skip": (
            returning("Skip", "x"),
            "function test() public { vm.skip(new Skip().f(5) == 5); revert(); }",
        ),
        "SetUp": (
            returning("SetUp", "x"),
            """function setUp() public { vm.skip(new SetUp().f(5) == 5); }
            function test() public { revert(); }""",
        ),
        "Computed": (
            returning("Computed", "x"),
            """Computed code = new Computed();
            /// forge-config: default.fuzz.runs = 3000
            function testFuzz(uint8 n) public {
                if (n != 201) return;
                bytes4 selector = bytes4(3017696194 + uint32(n));
                (, bytes memory got) = address(code).call(abi.encodeWithSelector(selector, 5));
                require(abi.decode(got, (uint)) == 5);
            }""",
        ),
        "Invariants": (
            returning("Invariants", "x", "uint public n; function poke() public { n++; }"),
            """Invariants code; function setUp() public { code = new Invariants(); }
            function invariant_a() public view { require(code.n() < 99); }
            function invariant_b() public view { require(code.n() < 2 || code.f(5) == 5); }""",
        ),
        "Stipend": (
            """contract Stipend {
                receive() external payable { f(); }
                function f() internal view { if (block.number > 0) revert(); }
            }""",
            "function test() public { require(!payable(new Stipend()).send(1)); }",
        ),
        "Words": (
            returning("Words", "x"),
            'function test() public { require(new Words().f(5) == 5, "vm.rpc: Max retries exceeded"); }',
        ),
    }
    folder = suites(tmp_path / "app", members, "invariant = { runs = 2, depth = 5 }")
    if version == "as 1.8":
        env = forge_on_path(tmp_path / "bin", AS_FORGE_1_8) | {"FOUNDRY_ISOLATE": "true"}
    else:
        env = {"PATH": f"{FORGES / version / 'bin'}:{os.environ['PATH']}"}
    found = mutate(folder, "--mutations", "return-value,if-statement", env=env).by_file
    stipend = found.pop("Stipend")
    assert (stipend["true"], stipend["false"]) == ("Survived", "Killed")
    assert {name: set(statuses.values()) for name, statuses in found.items()} == {
        name: {"Killed"} for name in members.keys() - {"Stipend"}
    }


def test_tests_that_look_at_gas_or_code_size(tmp_path):
    members = {
        "Compare": (
            """contract Compare {
                function slow(uint n) public pure returns (uint s) { for (uint i; i < n; ++i) s = s + 3; }
            }""",
            """function test() public {
                Compare code = new Compare();
                code.slow(0);
                uint none = vm.snapshotGasLastCall("none");
                code.slow(100);
                require(vm.snapshotGasLastCall("hundred") > none + 20000);
            }""",
        ),
        "Size": (
            returning("Size", "x ** x"),
            "function test() public { require(address(new Size()).code.length > 600); }",
        ),
    }
    found = mutate(suites(tmp_path, members), "--mutations", "unchecked").by_file
    assert [list(found[name].values()) for name in members] == [["Killed"], ["Killed"]]


def test_a_mutant_that_turns_on_the_bits_of_a_create2_address_is_rebuilt(tmp_path):
    source = "contract Hook { constructor() { require(uint160(address(this)) & 1 == 0); } }"
    tests = """function test() public {
        uint salt;
        bytes32 code = keccak256(type(Hook).creationCode);
        while (uint(keccak256(abi.encodePacked(hex"ff", this, salt, code))) % 2 != 0) salt++;
        new Hook{salt: bytes32(salt)}();
    }"""
    outcome = mutate(project(tmp_path, source, tests), "--mutations", "require", "-n", 2)
    assert outcome.rebuilt == set(outcome.statuses)


def test_artifacts_are_found_by_their_files_name_alone(tmp_path):
    tests = """function test() public {
        require(Adder(vm.deployCode("Code.sol")).add(2, 2) == Adder(vm.deployCode("Mock.sol")).add(2, 2));
    }"""
    folder = project(tmp_path, ADDER, tests, "fs_permissions = []")
    outcome = mutate(write(folder, {"test/Mock.sol": ADDER.replace("Adder", "Mock")}), *BINARY, "--verify", 1)
    assert [text for text, status in outcome.statuses.items() if status != "Killed"] == ["a * b", "a ** b"]
    assert not outcome.rebuilt


def test_calls_that_take_all_the_gas(tmp_path):
    members = {
        "Collision": (
            ADDER + "contract Factory { function make() public { new Adder{salt: 0}(); } }",
            """function test() public {
                Factory factory = new Factory();
                factory.make();
                vm.expectRevert();
                factory.make();
                require(new Adder().add(2, 2) == 4);
            }""",
        ),
        "Static": (
            "contract Static { event Poked(); function poke() public { emit Poked(); } }",
            """function test() public {
                (bool ok,) = address(new Static()).staticcall(abi.encodeCall(Static.poke, ()));
                require(!ok);
            }""",
        ),
    }
    outcome = mutate(suites(tmp_path, members), "--mutations", "binary-op,delete-emit")
    assert list(outcome.by_file["Static"].values()) == ["Killed"]
    assert [text for text, status in outcome.statuses.items() if status != "Killed"] == ["a * b", "a ** b"]
    assert not outcome.rebuilt & outcome.by_file["Collision"].keys()


def test_gas_snapshot_check(tmp_path):
    source = (
        "contract Code { uint a; uint b; function poke() public { a = 1; b = 1; } function idle() public {} }"
    )
    tests = """
        function test_a() public { new Code().idle(); vm.snapshotGasLastCall("shared"); }
        function test_b() public { new Code().poke(); vm.snapshotGasLastCall("shared"); }"""
    folder = project(tmp_path, source, tests)
    forge(folder, "test")
    words = "--mutations", "delete-expression", "-n", 1
    (mutant,) = mutate(folder, *words, "--", "--gas-snapshot-check", "true").mutants
    assert (mutant["status"], mutant["statusReason"][:26]) == ("Killed", "Snapshots differ: [shared]")
    unchecked = mutate(folder, *words)
    assert (set(unchecked.statuses.values()), unchecked.rebuilt) == ({"Survived"}, set())


def test_a_checked_value_needs_no_rebuild(tmp_path):
    tests = """function test() public { Values(address(vm)).snapshotValue("sum", new Adder().add(2, 2)); }"""
    source = ADDER + "interface Values { function snapshotValue(string calldata, uint) external; }"
    folder = project(tmp_path, source, tests, "gas_snapshot_check = true")
    outcome = mutate(write(folder, {"snapshots/Suite.json": '{"sum": "4"}'}), *BINARY)
    assert [text for text, status in outcome.statuses.items() if status != "Killed"] == ["a * b", "a ** b"]
    assert not outcome.rebuilt


def test_a_recorded_code_size_costs_a_rebuild_only_if_it_is_checked(tmp_path):
    tests = """function test() public {
        Values(address(vm)).snapshotValue("size", address(new Adder()).code.length);
    }"""
    source = ADDER + "interface Values { function snapshotValue(string calldata, uint) external; }"
    folder, words = project(tmp_path, source, tests), ("--mutations", "return-value")
    unchecked = mutate(folder, *words)
    assert (unchecked.statuses, unchecked.rebuilt) == ({"0": "NoCoverage"}, set())
    forge(folder, "test")
    assert mutate(folder, *words, "--", "--gas-snapshot-check", "true").statuses == {"0": "Killed"}


def test_a_partial_rebuild_leaves_the_other_tests_as_they_are(tmp_path):
    source = """
        contract Code {
            uint public constant ONE = 1;
            function half() external pure returns (uint) { return ONE / 2; }  // so a zero is rebuilt
            function open() external { assembly { tstore(0, 1) } }
            function isOpen() external view returns (bool b) { assembly { b := tload(0) } }
        }"""
    tests = """
        Code code = new Code();
        /// @param n anything
        /// forge-config: default.isolate = true
        function testFuzz_closes(uint8 n) public { code.open(); require(!code.isOpen()); code.ONE(); }
        function test_staysOpen() public { code.open(); require(code.isOpen() && code.ONE() < 2); }"""
    tests += "".join(f"function test_{n}() public view {{ code.ONE(); }}\n" for n in range(7))
    folder = project(tmp_path, source, tests, "isolate = false")
    outcome = mutate(folder, "--mutations", "constant")
    assert (outcome.statuses, outcome.rebuilt) == ({"0": "Survived", "2": "Killed"}, {"0"})


def test_every_setting_flag_and_file_that_the_tests_use(tmp_path):
    tests = """
        function test_add() public {
            require(block.gaslimit > 2e9 && vm.getDeployment("Old") == address(0xBEEF));
            require(bytes(vm.readFile("data/n")).length + bytes(vm.readFile("../untracked/n")).length == 3);
            require(Adder(vm.deployCode("out/Old.sol/Old.json")).add(2, 2) == new Adder().add(2, 2));
        }
        function test_git() public { require(shell("git log --format=%s; cat ../beside/n").length == 8); }"""
    config = """
        fs_permissions = [{ access = "read", path = "/" }]
        [profile.legacy]
        src = "legacy"
        test = "legacy"
        [etherscan]
        mainnet = { key = "${UNSET_KEY}" }
        [labels]
        0x000000000000000000000000000000000000bEEF = "Old"
        """
    overloaded = ADDER[:-1] + " function add(Adder a) public pure { a.add(1 + 1, 0); } }"
    parameters = ", ".join(f"uint a{n}" for n in range(20))
    created = {"transactionType": "CREATE", "contractName": "Old", "contractAddress": f"0x{0xBEEF:040x}"}
    root = write(
        project(tmp_path / "app", overloaded, tests, config),
        {
            "legacy/Old.sol": ADDER.replace("Adder", "Old"),
            "test/Broken.t.sol": f"contract Deep {{ function f({parameters}) external {{ a0 = a19; }} }}",
            "broadcast/Deploy.s.sol/31337/run-1.json": broadcast(created),
            "data/n": "1",
            "../beside/n": "22",
            "../untracked/n": "22",
        },
    )
    forge(root, "build", FOUNDRY_PROFILE="legacy")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init", "-q"], ["add", "beside"], ["commit", "-qm", "First"]:
        run(tmp_path, [*git, *words])
    before = digest(tmp_path)
    theirs = "--ffi", "test/Code.t.sol", "--gas-limit", 9_000_000_000, "--gas-report", "-vvv", "--root", root
    outcome = mutate(tmp_path, *BINARY, "--function", "add(uint a, uint256)", "--", *theirs)
    outcome.folder = root
    assert [text for text, status in outcome.statuses.items() if status != "Killed"] == ["a * b", "a ** b"]
    assert (len(outcome.mutants), outcome.rebuilt) == (5, set())
    assert digest(tmp_path) == before


def broadcast(transaction):
    word, address = f"0x{1:064x}", transaction["contractAddress"]
    sent = {
        "hash": word,
        "transaction": {"from": address},
        "additionalContracts": [],
        "isFixedGasLimit": False,
    }
    receipt = dict.fromkeys(
        ["status", "cumulativeGasUsed", "gasUsed", "effectiveGasPrice", "blockNumber"], "0x1"
    )
    receipt |= {
        "type": "0x2",
        "logs": [],
        "logsBloom": "0x" + "00" * 256,
        "transactionIndex": "0x0",
        "to": None,
    }
    receipt |= {"transactionHash": word, "blockHash": word, "from": address, "contractAddress": address}
    lists = {"transactions": [transaction | sent], "receipts": [receipt], "libraries": [], "pending": []}
    return json.dumps(lists | {"returns": {}, "timestamp": 1, "chain": 31337, "commit": None})


def test_a_failure_in_our_copy_alone_is_not_blamed_on_the_tests(tmp_path):
    root = tmp_path.resolve() / "app"
    tests = f"""function test_where() public view {{
        require(keccak256(bytes(Root(address(vm)).projectRoot())) == keccak256("{root}"));
    }}"""
    project(
        root,
        ADDER + "interface Root { function projectRoot() external view returns (string memory); }",
        tests,
    )
    before = digest(root)
    assert (
        "1 of 1 tests pass in your project, but fail in Understudy's copy"
        in mutate(root, "-n", 1, expect=2).err
    )
    assert digest(root) == before


def test_a_test_that_forge_lists_but_does_not_report_is_an_error(tmp_path):
    forgetful = """
        import os, sys
        words = sys.argv[1:]
        os.execv(REAL, [REAL, *words, *["--no-match-test", "other"] * ("--threads" in words)])"""
    folder = project(tmp_path / "app", ADDER, TEST_ADD + "function test_other() public {}")
    error = mutate(folder, "-n", 1, expect=2, env=forge_on_path(tmp_path / "bin", forgetful)).err
    assert "it lists test/Code.t.sol:Suite:test_other, but gave no result for it" in error


def test_stored_verdicts_do_not_outlive_a_variable_or_a_mock(tmp_path):
    check = "function test() public {{ uint x = {}; require(new {}().f(x) == x); }}"
    values = {
        "Named": "vm.envUint(NAME)",
        "Computed": 'vm.envUint(string.concat("AMO", "UNT"))',
        "Mock": 'Mock(vm.deployCode("Other.t.sol:Feed")).f(0)',
        "Plain": "5",
    }
    members = {name: (returning(name, "x"), check.format(value, name)) for name, value in values.items()}
    # With no permission for `out`, forge finds an artifact only among those that its filters let in.
    folder = suites(tmp_path, members, "fs_permissions = []")
    (folder / "test/Vm.sol").write_text(
        (folder / "test/Vm.sol").read_text() + 'string constant NAME = "AMOUNT";'
    )

    def campaign(amount, **variables):
        other = returning("Feed", amount) + "contract Other { function test() public {} }"
        write(folder, {"test/Other.t.sol": other})
        outcome = mutate(folder, "--mutations", "return-value", env={"AMOUNT": str(amount), **variables})
        zeros = {name: statuses["0"] for name, statuses in outcome.by_file.items()}
        reused = outcome.report["config"]["reusedMutants"]
        files = outcome.report["files"].items()
        return zeros, {path[4:-4] for path, file in files if file["mutants"][0]["id"] in reused}

    assert campaign(5) == (dict.fromkeys(values, "Killed"), set())
    assert campaign(5, RUN_NUMBER="2") == (dict.fromkeys(values, "Killed"), {"Named", "Mock", "Plain"})
    assert campaign(0)[0] == dict.fromkeys(values, "Survived") | {"Plain": "Killed"}


def test_more_source_than_solc_js_takes_in_one_request(tmp_path):
    padding = {f"src/Padding{n}.sol": "//" + "x" * 800_000 for n in range(2)}
    folder = write(project(tmp_path, ADDER, TEST_ADD), padding)
    assert mutate(folder, "src/Code.sol", *BINARY).statuses["a - b"] == "Killed"
