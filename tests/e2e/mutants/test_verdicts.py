"""The fast path gives the verdicts of a plain rebuild."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.e2e.mutants.support import ADDER, REPOSITORY, command, digest, mutate, project, run


def copy_of(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "project", ignore=shutil.ignore_patterns("understudy-out"))


def test_traps(tmp_path):
    folder = copy_of(Path(__file__).parent / "cases/foundry-traps", tmp_path)
    outcome = mutate(folder, "--verify", 12)
    assert "all 12 verdicts equal" in outcome.out
    files = outcome.report["files"]

    def on_line(path, text):
        number = 1 + next(n for n, line in enumerate(files[path]["source"].split("\n")) if text in line)
        return [m for m in files[path]["mutants"] if m["location"]["start"]["line"] == number]

    assert {m["status"] for m in on_line("src/Till.sol", "delete history[who]")} == {"NoCoverage"}
    assert {m["killedBy"][0] for m in on_line("src/Till.sol", "bps = next")} == {
        "test/ByArtifact.t.sol:ByArtifactTest:test_setRate()"
    }
    assert any("test_codeSizeIsPinned" in str(m.get("killedBy")) for m in on_line("src/Stamp.sol", "x + 1"))


@pytest.mark.slow
def test_example(tmp_path):
    folder = copy_of(REPOSITORY / "foundry_example", tmp_path)
    before = digest(folder)
    outcome = mutate(folder, "--verify", 12)
    assert "all 12 verdicts equal" in outcome.out
    assert "src/Schedule.sol:15  Survived" in outcome.out
    assert "    + if (elapsed <= schedule.cliff) return 0;" in outcome.out
    assert "\x1b" not in outcome.out + outcome.err
    assert not outcome.rebuilt
    assert digest(folder) == before


def test_the_rebuild_strategy(tmp_path):
    tests = "function test_add() public { require(new Adder().add(2, 2) == 4); }"
    outcome = mutate(project(tmp_path, ADDER, tests), "--strategy", "rebuild", "--mutations", "binary-op")
    survivors = {text for text, status in outcome.statuses.items() if status == "Survived"}
    assert survivors == {"a * b", "a ** b"}
    assert outcome.rebuilt == set(outcome.statuses)


def test_verify_fails_on_a_difference(tmp_path):
    tests = "function test_add() public { require(new Adder().add(2, 3) == 5); }"
    sabotage = (
        "from core.campaign.judging import selection; selection.is_reached = lambda *_: False\n"
        "import integrations.forge.__main__"
    )
    words = [command()[0], "-c", sabotage, "mutate", "--mutations", "binary-op", "-n", "1", "--verify", "1"]
    outcome = run(project(tmp_path, ADDER, tests), words, expect=2)
    assert "NoCoverage, but Killed when rebuilt" in outcome.err
    assert set(outcome.statuses.values()) == {"Killed"}


def test_fuzz_and_invariant_tests_reach_more_than_their_sample(tmp_path):
    source = """
        contract Code {
            uint public level;
            function rare(uint x) public pure returns (uint) { return x + 2; }
            function climb() public { if (level < 30) level++; }
            function unused(uint x) public pure returns (uint) { return x % 7; }
        }"""
    tests = """
        Code code;
        function setUp() public { code = new Code(); }
        function testFuzz_rare(uint8 x) public view { if (x == 201) require(code.rare(x) == 203); }
        function invariant_level() public view { require(code.level() <= 30); }"""
    config = "fuzz.runs = 3000\ninvariant = { runs = 4, depth = 50 }"
    outcome = mutate(project(tmp_path, source, tests, config), "--mutations", "binary-op")
    assert outcome.statuses["x * 2"] == outcome.statuses["level <= 30"] == "Killed"
    assert outcome.statuses["x * 7"] == "NoCoverage"
    assert not outcome.rebuilt


def test_an_endless_loop_is_confirmed_by_a_rebuild_and_a_costly_one_is_no_kill(tmp_path):
    source = """
        contract Code {
            function spin(uint n, uint m) public pure returns (bool) {
                uint limit = n + m;
                for (uint i; i < limit; i++) {}
                return true;
            }
        }"""
    tests = "function test_spin() public { require(new Code().spin(250, 250)); }"
    folder = project(tmp_path, source, tests, "gas_limit = 15000000")
    outcome = mutate(folder, "--mutations", "binary-op,delete-expression")
    # 62,500 turns fit in the gas limit, but not with a switch in each.
    assert (outcome.statuses["n * m"], outcome.statuses["/* i++ */"]) == ("Survived", "Killed")
    assert {"n * m", "/* i++ */"} <= outcome.rebuilt


def test_what_cannot_be_switched_is_rebuilt(tmp_path):
    names = ", ".join(f"uint {name}" for name in "abcdefghijklm")
    source = f"""
        contract Code {{
            uint constant K = 2 + 2;
            uint[K] table;
            function deep({names}) internal pure returns (int y) {{ int x = int(a) - 1; y = x; }}
            function run() public pure returns (int) {{ return deep(K,0,0,0,0,0,0,0,0,0,0,0,0); }}
        }}"""
    tests = "function test_run() public { require(new Code().run() == 3); }"
    outcome = mutate(project(tmp_path, source, tests), "--mutations", "binary-op", "--verify", 9)
    assert {"2 / 2", "int(a) + 1"} <= outcome.rebuilt
    assert set(outcome.statuses.values()) == {"Killed"}


@pytest.mark.parametrize("config", ["optimizer = true", "via_ir = true\noptimizer = true"])
def test_constants_are_switched_wherever_they_are_used(tmp_path, config):
    source = """
        uint constant ONE = 1;
        uint constant IN_OTHER_ASSEMBLY = 20;
        contract Code {
            int8 public constant FLOOR = -100;
            uint private constant SEED = 0x40;
            uint constant BASE = 7;
            uint constant DERIVED = BASE << 8;
            bool constant IS_IDLE = true;
            function seed() public pure returns (uint r) { assembly ("memory-safe") { r := shr(1, SEED) } }
            function derived() public pure returns (uint) { unchecked { return DERIVED; } }
        }"""
    tests = """
        Code code = new Code();
        function test_floor() public view { require(code.FLOOR() >= -100); }
        function test_seed() public view { require(code.seed() == 0x20); }
        function test_derived() public view { require(code.derived() == 1792); }
        function test_one() public pure { require(ONE > 0 && 6 / ONE < 7); }
        function test_other() public pure { assembly { if lt(IN_OTHER_ASSEMBLY, 20) { revert(0, 0) } } }"""
    outcome = mutate(project(tmp_path, source, tests, config), "--mutations", "constant", "--verify", 4)
    assert outcome.rebuilt == {"0", "19", "21"}
    assert outcome.statuses == {
        **dict.fromkeys(["2", "21", "-100 + 1", "0x41"], "Survived"),
        **dict.fromkeys(["19", "-100 - 1", "0x3f", "6", "8", "(BASE << 8) + 1", "(BASE << 8) - 1"], "Killed"),
        "false": "NoCoverage",
        "0": "CompileError",
    }


def test_literals_for_a_base_constructor_are_switched_whatever_their_type(tmp_path):
    source = """
        contract Base {
            bool public isRight;
            constructor(int a, int16 b, bytes2 c) { isRight = a == 5 && b == -300 && c >= 0x1234; }
        }
        contract Code is Base(5, -300, 0x1234) {}"""
    tests = "function test_it() public { require(new Code().isRight()); }"
    outcome = mutate(project(tmp_path, source, tests), "--mutations", "literal", "--contract", "Code")
    assert not outcome.rebuilt
    killed = dict.fromkeys(["4", "6", "299", "301", "0x1233"], "Killed")
    assert outcome.statuses == killed | {"0x1235": "Survived"}


def test_a_stack_error_with_no_location_is_traced_to_its_function(tmp_path):
    # The optimiser drops all but one of these variables from a real mutant, and none from the switches.
    loads = " ".join(f"uint v{n} = stored[{n}];" for n in range(18))
    uses = " ".join(f"if (false) stored[{n}] = v{n};" for n in range(18))
    source = f"""
        contract Code {{
            uint[18] stored;
            function shallow(bool p) external pure returns (uint r) {{ if (p) r = 1; }}
            function deep() external {{
                {loads}
                assembly {{ mstore(0x200, 0) sstore(caller(), 1) }}
                {uses}
            }}
        }}"""
    tests = "function test_shallow() public { require(new Code().shallow(true) == 1); }"
    folder = project(tmp_path, source, tests, "via_ir = true\noptimizer = true")
    # Later compilers give the location.
    outcome = mutate(folder, "--mutations", "if-statement", "--", "--use", "0.8.19", "--evm-version", "paris")
    assert "searching for the place" in outcome.err
    assert Counter(mutant["status"] for mutant in outcome.mutants) == {
        "Killed": 1,
        "Survived": 1,
        "NoCoverage": 18,
    }
    assert not outcome.rebuilt


def test_a_constructor_that_the_optimiser_rejects_is_not_scored(tmp_path):
    source = """
        abstract contract Checked { modifier checked(uint n) { require(n > 0, "a"); _; } }
        contract Code is Checked { uint public immutable k; constructor(uint n) checked(n) { k = n; } }
        contract Untested { uint public immutable k; constructor(uint m) { if (m == 7) revert(); k = m; } }"""
    tests = "function test_k() public { require(new Code(3).k() == 3); }"
    folder = project(tmp_path, source, tests, "optimizer = true")
    statuses = [
        (m["replacement"], m["status"]) for m in mutate(folder, "--mutations", "require,if-statement").mutants
    ]
    assert {("false", "CompileError"), ("true", "Survived")} <= set(statuses[:-2])
    assert set(statuses[-2:]) == {("true", "CompileError"), ("false", "NoCoverage")}


@pytest.mark.parametrize("is_worth_a_build", [False, True])
def test_a_switched_constant_does_not_overwrite_what_a_mutant_forgot_to_allocate(tmp_path, is_worth_a_build):
    source = "".join(f"uint constant MORE{n} = {n}0;" for n in (1, 2, 3) if is_worth_a_build)
    source += "function sum() pure returns (uint) { return MORE1 + MORE2 + MORE3; }" * is_worth_a_build
    source += """
        library Code {
            uint constant SEEN = 5;
            uint constant LENGTH = 8;
            function make() internal pure returns (bytes memory b) {
                assembly { b := mload(0x40) mstore(b, LENGTH) mstore(0x40, add(b, 0x40)) }
            }
        }"""
    tests = """function test_make() public pure {
        bytes memory b = Code.make();
        require(Code.SEEN > 4 && b.length == 8);
    }"""
    outcome = mutate(project(tmp_path, source, tests), "--mutations", "constant,assembly-delete")
    assert outcome.mutants[-1]["status"] == "Survived"  # without the last mstore
    assert (outcome.statuses["4"], outcome.statuses["6"]) == ("Killed", "Survived")
    assert outcome.rebuilt == (set() if is_worth_a_build else {"4", "6"})


def test_a_campaign_with_nothing_to_switch(tmp_path):
    source = "uint constant A = 1; uint constant B = A; uint constant C = B + 7;"
    outcome = mutate(
        project(tmp_path, source, "function test_c() public pure { require(C > 0); }"),
        *("--mutations", "binary-op"),
    )
    assert outcome.rebuilt == set(outcome.statuses)
    assert (outcome.statuses["B * 7"], outcome.statuses["B / 7"]) == ("Survived", "Killed")


def test_a_code_size_limit_does_not_force_rebuilds(tmp_path):
    tests = "function test_add() public { require(new Adder().add(2, 3) == 5); }"
    source = ADDER.replace("a + b", "a + b" + " + a - a" * 6)
    outcome = mutate(project(tmp_path, source, tests, "code_size_limit = 4000"))
    assert not outcome.rebuilt
    assert "Killed" in outcome.statuses.values()


def test_mutants_of_whole_functions_blocks_and_assembly_are_switched(tmp_path):
    source = """
        interface Base { function take(uint n, bytes calldata) external payable returns (uint); }
        contract Code is Base {
            struct Account { uint owed; }
            mapping(address => Account) accounts;
            address owner = msg.sender;
            modifier onlyOwner() { require(msg.sender == owner); _; }
            modifier atMost(uint n, uint limit) { require(n <= limit); _; }

            /// @param n how much
            /// @return left what is still owed
            function take(uint n, bytes calldata note) onlyOwner external atMost(n, 9) payable override
                returns (uint left)
            {
                Account storage account = accounts[msg.sender];
                account.owed += msg.value;
                uint rest = account.owed - n;
                (bool ok,) = msg.sender.call{value: n}(note);
                require(ok);
                try this.check(n, rest) {} catch { revert(); }
                assembly { let twice := add(rest, rest) left := shr(1, twice) }
            }
            function check(uint, uint later) external pure { require(later == 7 || later == 0); }
            function owed() external view returns (uint) { return accounts[msg.sender].owed; }
        }"""
    tests = """
        Code code = new Code();
        receive() external payable { require(code.owed() == 10); }
        function test_take() public { require(code.take{value: 10}(3, "") == 7); }
        function test_stranger() public { vm.prank(address(7)); vm.expectRevert(); code.take(0, ""); }"""
    names = "remove-modifier,storage-to-memory,late-state-write,unchecked,assembly-opcode,assembly-delete"
    names += ",swap-arguments-function"
    outcome = mutate(project(tmp_path, source, tests), "--mutations", names, "--verify", 20)
    assert not outcome.rebuilt
    found = Counter((m["mutatorName"].removesuffix("-mutation"), m["status"]) for m in outcome.mutants)
    assert found == {
        ("remove-modifier", "Killed"): 1,
        ("remove-modifier", "Survived"): 1,
        ("storage-to-memory", "Killed"): 1,
        ("late-state-write", "Killed"): 1,
        ("unchecked", "Survived"): 2,
        ("assembly-opcode", "Killed"): 3,
        ("assembly-delete", "Killed"): 1,
        ("swap-arguments-function", "Killed"): 1,
    }


def test_equivalents_need_the_same_bytecode_in_a_contract_that_embeds_the_code(tmp_path):
    source = """
        library Lib {
            function used(uint x) internal pure returns (uint r) { assembly { r := x r := sub(x, 3) } }
            function unused(uint x) internal pure returns (uint r) { assembly { r := div(x, 5) } }
        }
        contract Code { function f(uint x) external pure returns (uint) { return Lib.used(x); } }"""
    tests = "function test_f() public { new Code().f(9); }"
    outcome = mutate(project(tmp_path, source, tests), "--mutations", "assembly-delete", "--equivalents")
    assert [mutant["status"] for mutant in outcome.mutants] == ["Ignored", "Survived", "NoCoverage"]
