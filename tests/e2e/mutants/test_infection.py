"""Tests that a mutant cannot infect are skipped, and none of those would have killed it."""

import random
import re

import pytest

from tests.e2e.mutants.support import command, forge_on_path, mutate, project, run, write

WITHOUT_RULES = (
    "from core.campaign.judging.infections import Infections; Infections._rule_holds = lambda *_: False\n"
    "import integrations.forge.__main__"
)
CONTRACT = """
contract %s {
    T a; T b = 1; T[2] list; mapping(address => T) held; bool flag;
    event Told(T value);
    modifier small(T x) { require(x < 100); _; }
    modifier counted() { _; b ^= 1; }
    function bump() internal returns (T) { a ^= 3; return a; }
    function below(T x) internal pure returns (T) { return x - 2; }
    function check(T x) internal pure { if (x == 2) revert("two"); }
    function fill(T[1] memory box, T x) internal pure returns (T) { box[0] = 5; return x; }
    function state() external view returns (bytes memory) {
        return abi.encode(a, b, list, held[msg.sender], flag);
    }
    %s
}"""
STATEMENTS = [
    "require({condition});",
    "if ({condition}) {target} = {value};",
    "{target} = {value};",
    "{target} += {value};",
    "{target} -= {value};",
    "{target}--;",
    "unchecked {{ {target} = {value}; }}",
    "flag = {condition};",
    "check({value});",
    "{{ T local = {value}; a = {condition} ? local : y; }}",
]


def random_code(rng, functions):
    def value(depth=1):
        simple = [
            "x",
            "y",
            "a",
            "held[msg.sender]",
            "list[uint8(x) & 3]",
            "bump()",
            "below(y)",
            "fill(box, x)",
        ]
        if depth and rng.random() < 0.5:
            return f"{value(0)} {rng.choice('++--*/')} {rng.choice([value(0), '2'])}"
        return rng.choice(simple[:3] * 2 + simple)

    def condition(depth=1):
        if depth and rng.random() < 0.3:
            return f"{condition(0)} {rng.choice(['&&', '||'])} !({condition(0)})"
        return f"{value()} {rng.choice(['<', '<=', '==', '!=', '>', '>='])} {bound()}"

    def bound():
        return rng.choice([value(0), value(0), "2", "3 ** 2 - 7"])

    def statement():
        target = rng.choice(["a", "b", "held[msg.sender]", "list[uint8(y) & 3]"])
        return rng.choice(STATEMENTS).format(condition=condition(), value=value(), target=target)

    return "\n".join(
        f"function f{n}(T x, T y) external {rng.choice(['', 'small(x)', 'counted'])} returns (T) "
        f"{{ T[1] memory box;\n{statement()}\n{statement()}\nreturn box[0]; }}"
        for n in range(functions)
    )


def differential_project(folder, seed, kind, functions=3, config=""):
    """Each test makes one call, and compares all that comes of it with a copy that is never mutated."""
    rng = random.Random(seed)
    code = random_code(rng, functions)
    inputs = [0, 1, 2, 3, 127, -128 if kind == "int8" else 255]
    calls = {(n, rng.choice(inputs), rng.choice(inputs)) for n in range(functions) for _ in range(12)}
    tests = "".join(
        f"function test_{index}() public {{ compare(abi.encodeCall(Code.f{n}, ({x}, {y}))); }}\n"
        for index, (n, x, y) in enumerate(sorted(calls))
    )
    compare = """address code = address(new Code()); address copy = address(new Copy());
        function outcome(address of_, bytes memory call) internal returns (bytes32) {
            (bool ok, bytes memory answer) = of_.call(call);
            return keccak256(abi.encode(ok, answer, Copy(of_).state()));
        }
        function compare(bytes memory call) internal {
            require(outcome(code, call) == outcome(copy, call));
        }"""
    source, copy = (re.sub(r"\bT\b", kind, CONTRACT % (name, code)) for name in ("Code", "Copy"))
    project(folder, f'import "../test/Copy.sol";{source}', compare + tests, config)
    return write(folder, {"test/Copy.sol": copy})


def killers(outcome):
    return {mutant["id"]: sorted(mutant.get("killedBy", ())) for mutant in outcome.mutants}


@pytest.mark.parametrize(("seed", "kind"), [(1, "int8")])
def test_random_code_has_the_same_killers_with_no_rule(tmp_path, seed, kind):
    folder = differential_project(tmp_path, seed, kind)
    outcome = mutate(folder, "--matrix", "--functions", "f0,f1,f2")
    with_rules, infected = killers(outcome), outcome.report["config"]["infectedTests"]
    survivors = [mutant for mutant in outcome.mutants if mutant["status"] == "Survived"]
    assert "the switched build fails" not in (folder / "understudy-out/debug.log").read_text()
    (folder / "understudy-out/results.sqlite").unlink()
    words = [command()[0], "-c", WITHOUT_RULES, "mutate", "--matrix", "--functions", "f0,f1,f2"]
    assert killers(run(folder, words)) == with_rules
    assert any(len(infected[m["id"]]) < len(m["coveredBy"]) for m in survivors if m["id"] in infected)


SOURCE = """
library Linked { function cap(uint x) external pure returns (uint) { return x > 1000 ? 1000 : x; } }
contract Till {
    uint public total; uint public count;
    function check(uint x) internal pure { require(x != 190); }
    function add(uint x) external {
        require(x > 0);
        check(x);
        if (x >= 180) total += Linked.cap(x);
        count += 1;
    }
}"""
SUITE = """
    Till till; uint calls;
    function setUp() public { till = new Till(); }
    struct Selectors { address target; bytes4[] selectors; }
    function targetContracts() public view returns (address[] memory all) {
        (all = new address[](1))[0] = address(this);
    }
    function targetSelectors() public view returns (Selectors[] memory all) {
        (all = new Selectors[](1))[0] = Selectors(address(this), new bytes4[](1));
        all[0].selectors[0] = this.step.selector;
    }
    function step() external { try till.add(++calls) {} catch {} }
    function invariant_first() public { calls = 0; }
    function invariant_total() public view { require(calls != 181 || till.total() == 361); }
    function invariant_count() public view { require(calls != 200 || till.count() == 199); }"""


def test_invariants_share_a_campaign_and_a_process(tmp_path):
    folder = project(tmp_path, SOURCE, SUITE, "[invariant]\nruns = 8\ndepth = 200\n")
    spy = f"""import os, sys
os.system("cat out/understudy-twins/* >>{tmp_path}/twins 2>&1")
os.execv(REAL, sys.argv)"""
    env = forge_on_path(tmp_path / "bin", spy)
    outcome = mutate(
        folder, "--mutations", "binary-op,delete-expression,unchecked,ternary-condition", "-v", env=env
    )
    by_text = {(m["location"]["start"]["line"], m["replacement"]): m for m in outcome.mutants}
    infected = outcome.report["config"]["infectedTests"]
    assert by_text[11, "x > 180"]["killedBy"] == ["test/Code.t.sol:Suite:invariant_total()"]
    assert by_text[10, "assert(true)"]["killedBy"] == ["test/Code.t.sol:Suite:invariant_count()"]
    assert by_text[4, "true"]["status"] == "Killed"
    for harmless in (4, "x == 1000"), (4, "false"), (9, "x >= 0"):
        assert (by_text[harmless]["status"], infected[by_text[harmless]["id"]]) == ("Survived", [])
    assert "runs alone" not in outcome.err
    assert "invariant_understudy" in (tmp_path / "twins").read_text()


GAUGE = """
contract Gauge {
    uint public level; uint spare;
    function tick() external {
        if (level > 0) level += 1;
        if (spare > 7) spare = 0;
    }
}"""
RARELY_THRICE = """
    Gauge gauge = new Gauge();
    function testFuzz_level(uint raw) public {
        for (uint n = uint(keccak256(abi.encode(raw))) % 200 == 7 ? 3 : 1; n > 0; n--) gauge.tick();
        require(gauge.level() <= 1);
    }"""
ALWAYS_NARROWING = (
    "import core.campaign.prepared as p; p._WORTH_NARROWING = 0; import integrations.forge.__main__"
)


def test_mutants_share_a_run_only_while_they_agree_and_the_rest_get_a_narrow_build(tmp_path):
    """The original's level stays zero, where two mutants agree. One of them goes on raising it."""
    folder = project(tmp_path, GAUGE, RARELY_THRICE, "[fuzz]\nruns = 4000\n")
    words = [command()[0], "-c", ALWAYS_NARROWING, "mutate", "--mutations", "binary-op,if-statement"]
    outcome = run(folder, words)
    mutants = {(m["location"]["start"]["line"], m["replacement"]): m for m in outcome.mutants}
    assert {key for key in mutants if mutants[key]["status"] == "Killed"} == {(7, "true")}
    log = (folder / "understudy-out/debug.log").read_text()
    (shared,) = re.findall(r"Code.sol:8: one run passes (.*)", log)
    equal = "spare != 7", "spare < 7", "spare <= 7", "true"
    assert set(re.findall(r"\w+", shared)) == {mutants[8, text]["id"] for text in equal}
    assert "narrow build" in outcome.report["config"]["seconds"]
    assert re.search(r"worker-\d/1/switched\S*: \S+ test", log)
