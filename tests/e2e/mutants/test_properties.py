"""Seeded random programs."""

import itertools
import random

import pytest

from core.campaign.verdict import Results, Status, Verdict
from core.mutation import operators
from core.mutation.generation import Selection
from core.report.mutation_json import About, from_mutation_json, mutation_json
from core.solidity.source import Source
from tests.e2e.mutants.support import compilation, mutants_of, mutate, project

SYMBOLS = ["+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>"]
SPACING = [" ", "\n    ", " /* ½ - 大 */ ", " // 🙂 ;\n"]


def expression(rng, depth, symbols=SYMBOLS):
    if not depth or rng.random() < 0.2:
        return rng.choice("abc")
    left, right = (expression(rng, depth - 1, symbols) for _ in range(2))
    text = f"{left}{rng.choice(SPACING)}{rng.choice(symbols)} {right}"
    return f"({text})" if rng.random() < 0.3 else text


def shape(node):
    node = node.bare
    if node.kind != "BinaryOperation":
        return node.text
    return node.operator, shape(node["leftExpression"]), shape(node["rightExpression"])


def one_step_from(tree):
    """Every tree with one operator changed or one pair of operands swapped."""
    if isinstance(tree, tuple):
        symbol, left, right = tree
        yield from ((other, left, right) for other in SYMBOLS if other != symbol)
        yield symbol, right, left
        yield from ((symbol, changed, right) for changed in one_step_from(left))
        yield from ((symbol, left, changed) for changed in one_step_from(right))


@pytest.mark.parametrize(("seed", "version"), [(1, (0, 8, 28)), (2, (0, 6, 12))])
def test_a_mutant_changes_one_node_and_the_report_locates_it(seed, version):
    rng = random.Random(seed)
    functions = (
        f"function f{n}(uint a, uint b, uint c) public pure returns (uint) {{ return {expression(rng, 3)}; }}"
        for n in range(5)
    )
    selection = Selection(operators=operators.named(["binary-op", "swap-arguments-operator"]))
    mutants = mutants_of("contract C {\n" + "\n".join(functions) + "}", selection, version)
    assert len(mutants) > 50

    def returned(tree):
        return [shape(node["expression"]) for node in tree.nodes if node.kind == "Return"]

    sources = [mutants[0].source, *(Source(f"{m.id}.sol", m.mutated().text) for m in mutants)]
    original, *mutated = map(returned, compilation(version).parse(sources))
    for shapes in mutated:
        ((before, after),) = [pair for pair in zip(original, shapes, strict=True) if pair[0] != pair[1]]
        assert after in one_step_from(before)
    assert len(set(map(tuple, mutated))) == len(mutants)

    results = Results(dict.fromkeys(mutants, Verdict(Status.PENDING)))
    file = mutation_json(results, About("0"))["files"]["Code.sol"]
    lines = file["source"].split("\n")
    for mutant, entry in zip(mutants, file["mutants"], strict=True):
        start, end = (
            sum(len(line) + 1 for line in lines[: at["line"] - 1]) + at["column"] - 1
            for at in entry["location"].values()
        )
        assert file["source"][:start] + entry["replacement"] + file["source"][end:] == mutant.mutated().text


@pytest.mark.slow
def test_random_code_gets_the_verdicts_of_a_rebuild(tmp_path):
    rng = random.Random(3)
    term = lambda: expression(rng, 2, ["+", "*", "|", "^"])  # noqa: E731
    source = f"""
        contract Code {{
            function f(uint a, uint b, uint c) public pure returns (uint r) {{
                for (uint i = {term()}; r < 3; i++) r += 1;
                if ({term()} > 9) a = {term()}; else b = {term()};
                int8 d = -1 - 2;
                do {{ c++; d += 1; }} while (d < 0);
                return r + {term()};
            }}
        }}"""
    tests = "function test_parity() public { require(new Code().f(2, 4, 6) % 2 < 2); }"
    outcome = mutate(project(tmp_path, source, tests), "--verify", 10)
    assert "all 10 verdicts equal" in outcome.out
    assert {"Killed", "Survived"} <= set(outcome.statuses.values())


MEMBERS = """
type Price is uint;
using {plus as +} for Price global;
function plus(Price a, Price b) pure returns (Price) { return Price.wrap(Price.unwrap(a) + Price.unwrap(b)); }
uint constant TOP = 2 + 3;
struct Pair { uint a; uint b; }
interface Named { function name() external view returns (string memory); }
abstract contract Base { constructor(Pair memory) {} function later() internal virtual; }
contract Part { constructor(uint) payable {} }
contract Shop is Base(Pair({a: 1 + 2, b: 3})) { // function fake() {
    string note = unicode"} function no() { größe";
    mapping(uint => uint) public table;
    function(Price, Price) pure returns (Price) pointer = 1 + 2 > 4 ? plus : plus;
    Part part = new Part{value: 1 - 1}(4 + 5);
    enum Side { Buy, Sell }
    event Told(uint);
    modifier above(Pair memory least) { require(msg.value > least.a); _; }
    constructor() { table[1] = 2; }
    receive() external payable { emit Told(1 + 1); }
    fallback() external { assembly { sstore(1, add(2, 3)) } }
    function later() internal override above(Pair({a: 7 + 1, b: 0})) { if (TOP > 1) { table[2] += 3; } }
}"""


def test_a_reloaded_mutant_knows_its_contract_and_function():
    mutants = mutants_of(MEMBERS)
    report = mutation_json(Results(dict.fromkeys(mutants, Verdict(Status.SURVIVED))), About("0"))
    reloaded = from_mutation_json(report)[0].verdicts

    def places(of):
        return [(mutant.member.contract, mutant.member.function, mutant.member.body) for mutant in of]

    assert places(reloaded) == places(mutants)
    functions = {"plus", "TOP", "", "pointer", "part", "above", "constructor", "receive", "fallback", "later"}
    assert {mutant.member.function for mutant in reloaded} >= functions


def test_unchecked_is_left_out_only_where_nothing_can_overflow():
    """Each program is also Python, where some values of its three bytes show whether it can."""
    rng, programs = random.Random(4), []
    for _ in range(400):
        left, right = rng.choice("ab"), rng.choice(["b", "c", "0", "1", "2"])
        comparison = f"{left} {rng.choice(['<', '<=', '>', '>=', '!=', '=='])} {right}"
        guard = rng.choice([comparison, f"{comparison} && c > 0", f"{comparison} || c > 0"])
        between = rng.choice(["", "", "", "a = c;", "b = c;", "c = b;"])
        operation = f"{rng.choice([left, 'a / 2', 'a % 9'])} {rng.choice('--+*')} {rng.choice([right, '1'])}"
        programs.append((guard, rng.random() < 0.5, between, operation))
    source = "".join(
        f"function f{n}(uint8 a, uint8 b, uint8 c) pure returns (uint8) "
        f"{{ {f'require({guard});' if holds else f'if ({guard}) return 0;'} "
        f"{between} return {operation}; }}\n"
        for n, (guard, holds, between, operation) in enumerate(programs)
    )
    mutated = {
        m.member.function for m in mutants_of(source, Selection(operators=operators.named(["unchecked"])))
    }
    left_out = [program for n, program in enumerate(programs) if f"f{n}" not in mutated]
    assert 50 < len(left_out) < 350
    for guard, holds, between, operation in left_out:
        condition = compile(guard.replace("&&", "and").replace("||", "or"), "", "eval")
        rest = compile(f"{between} result = {operation.replace('/', '//')}".strip(), "", "exec")
        for a, b, c in itertools.product([0, 1, 2, 3, 8, 128, 254, 255], repeat=3):
            if eval(condition, values := {"a": a, "b": b, "c": c}) == holds:
                exec(rest, values)
                assert 0 <= values["result"] <= 255, (guard, holds, between, operation)
