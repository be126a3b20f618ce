"""Snippet in, mutants out."""

import pytest

from core.mutation import operators
from core.mutation.generation import Selection
from tests.mutants.support import mutants_of

CONTRACT = """
contract C {{
    uint s; uint t; int signed; bool flag; address owner; bytes32 hash; mapping(uint => uint) map;
    uint constant K = 3;
    event E(uint a, uint b, address who);
    error Bad();
    function f(uint a, uint b) internal returns (uint) {{}}
    function g(uint a, bool c, uint b) internal {{}}
    {functions}
}}
"""
SIGNATURE = "(uint a, uint b, uint c, int i, bool p, bool q, address payable to) internal returns (uint r)"

CASES = {
    "binary-op": {
        "r = a + b;": ["a - b", "a * b", "a / b", "a % b", "a ** b"],
        "signed = i * i;": ["i + i", "i - i", "i / i", "i % i"],
        "r = a & b;": ["a + b", "a - b", "a * b", "a / b", "a % b", "a ** b"],
        "r = a * 1;": ["a + 1", "a - 1", "a % 1"],
        "r = a + 0;": ["a * 0", "a ** 0"],
        "r = 2 + 2;": ["2 - 2", "2 / 2"],
        "r = 1 + 2;": ["1 * 2", "1 % 2"],
        "p = a < b;": ["a == b", "a != b", "a <= b", "a > b", "a >= b"],
        "p = a == 0;": ["a != 0", "a < 0", "a >= 0"],
        "p = i == 0;": ["i != 0", "i < 0", "i <= 0", "i > 0", "i >= 0"],
        "p = a != type(uint).max;": ["a == type(uint).max", "a <= type(uint).max", "a > type(uint).max"],
        "p = to == owner;": ["to != owner"],
        "p = p || q && flag;": ["p && (q && flag)", "(q || flag)"],
        "p = p /* && */ && q;": ["p /* && */ || q"],
    },
    "unary-operator": {
        "r = a++;": ["a--"],
        "r = ++a;": ["--a", "~a"],
        "signed = -i;": ["++i", "--i", "~i"],
        "r = ~K;": [],
        "delete s;": ["++s", "--s", "~s"],
        "p = !q;": [],
    },
    "require": {
        'require(a > b, "why");': ["true", "false", "!(a > b)"],
        "require(p);": ["true", "false", "!p"],
        "require(true);": ["false"],
    },
    "assignment": {
        "s = a;": ["0", "1"],
        "s = 0x00;": ["1"],
        "signed = i;": ["0", "1", "(-1)"],
        "signed = -1;": ["0", "1"],
        "flag = true;": ["false"],
        "hash = bytes32(a);": ["0"],
        "owner = to;": [],
    },
    "delete-expression": {
        "s = a;": ["assert(true)"],
        "for (uint k; k < a; k++) {}": ["/* k++ */"],
        "a;": [],
    },
    "function-call": {
        "r = f(a, b);": ["a", "b"],
        "r = c * f(a + b, 2);": ["(a + b)", "2"],
        "r = uint(i);": [],
        "f(a, b);": [],
    },
    "if-statement": {"if (p) {}": ["true", "false"], "if (true) {}": ["false"]},
    "swap-arguments-function": {
        "f(a, b);": ["f(b, a)"],
        "g(a, p, 1);": ["g(1, p, a)"],
        "f(a, a);": [],
        "emit E(a, b, to);": ["E(b, a, to)"],
        "r = mulmod(a, b, c);": ["mulmod(a, c, b)"],
    },
    "swap-arguments-operator": {
        "r = a - b - c;": ["c - (a - b)", "b - a"],
        "r = a ** b;": ["b ** a"],
        "signed = -i-i;": ["i- -i"],
        "p = a >= b;": ["b >= a"],
        "r = a + b;": [],
    },
    "swap-lines": {
        "s = a; s += 2;": ["s += 2; s = a;"],
        "s = a; f(a, b);": ["f(a, b); s = a;"],
        "s = a; t = b;": [],
        "require(p); f(a, b);": ["f(a, b); require(p);"],
        "require(p); s = a;": [],
        "require(s > 0); s = a;": ["s = a; require(s > 0);"],
    },
    "elim-delegate": {'to.delegatecall("");': ["to.call"]},
}


@pytest.mark.parametrize("name", CASES)
def test_operator(name):
    bodies = list(CASES[name])
    functions = "\n".join(f"function case{n}{SIGNATURE} {{ {body} }}" for n, body in enumerate(bodies))
    names = tuple(f"case{n}" for n in range(len(bodies)))
    selection = Selection(functions=names, operators=operators.named([name]))
    mutants = mutants_of(CONTRACT.format(functions=functions), selection)
    found = {
        body: sorted(m.replacement for m in mutants if m.home.function == function)
        for body, function in zip(bodies, names, strict=True)
    }
    assert found == {body: sorted(expected) for body, expected in CASES[name].items()}


def test_every_operator_has_cases():
    assert operators.named(CASES) == operators.ALL


def test_one_program_is_one_mutant():
    mutants = mutants_of("function f(uint a, uint b) pure { require(a < b); }")
    assert sorted(m.replacement for m in mutants) == sorted(
        ["true", "false", "!(a < b)", "b < a", "a == b", "a != b", "a <= b"]
    )


def test_ids_survive_edits_elsewhere_and_a_narrower_choice_of_operators():
    body = "function f(uint a) pure returns (uint) { a = a + 2; a = a + 2; return a; }"
    before = mutants_of(body)
    after = mutants_of(
        "// Größe\nfunction g(uint a) pure returns (uint) { return a + 2; }\n" + body.replace("; ", ";\n  "),
        Selection(functions=("f",), operators=operators.named(["binary-op"])),
    )
    assert len({m.id for m in before}) == len(before)
    assert [m.id for m in after] == [m.id for m in before if m.operator == "binary-op-mutation"]
    assert after[0].id == "84a2920aea"  # the same on every machine
