"""Snippet in, mutants out."""

import pytest

from core.mutation import operators
from core.mutation.generation import Selection, Target, generate
from core.solidity import install
from core.solidity.solc import Compilation
from core.solidity.source import Source
from tests.e2e.mutants.support import HEADER, REPOSITORY, SOLC, mutants_of, run, write

CONTRACT = """
type Price is uint;
using {{plus as +, minus as -, below as <, atMost as <=}} for Price global;
function plus(Price, Price) pure returns (Price) {{}}
function minus(Price, Price) pure returns (Price) {{}}
function below(Price, Price) pure returns (bool) {{}}
function atMost(Price, Price) pure returns (bool) {{}}
interface Token {{
    function transfer(address, uint) external returns (bool);
    function transferFrom(address, address, uint) external returns (bool);
}}
library Lib {{
    enum Rounding {{ Floor, Ceil, Trunc, Expand }}
    bytes32 constant A_ROLE = "a"; bytes32 constant B_ROLE = "b";
    function scale(uint, Rounding) internal pure returns (uint) {{}}
    function mulWad(uint, uint) internal pure returns (uint) {{}}
    function mulWadUp(uint, uint) internal pure returns (uint) {{}}
    function min(uint, uint) internal pure returns (uint) {{}}
    function max(uint, uint) internal pure returns (uint) {{}}
    function toUint128(uint) internal pure returns (uint128) {{}}
    function toInt64(uint) internal pure returns (int64) {{}}
    function safeTransfer(Token, address, uint) internal {{}}
    function safeTransferFrom(address, address, address, uint) internal {{}}
    function sendValue(address payable, uint) internal {{}}
}}
contract Base {{
    bytes32 constant DEFAULT_ADMIN_ROLE = 0; uint totalDebt; uint private totalHidden;
    function _disableInitializers() internal {{}}
}}
contract C is Base {{
    using Lib for uint; using Lib for Token;
    bytes32 constant MINTER_ROLE = "m"; bytes32 constant PERMIT_TYPEHASH = "p";
    enum Side {{ Buy, Sell, None }}
    struct Pool {{ uint reserve0; uint reserve1; uint8 reserve2; }}
    Side side; Pool pool; Token token; Price price; uint totalSupply; uint8 small;
    mapping(uint => mapping(uint => uint)) grid; mapping(uint => mapping(bool => uint)) flags;
    function mulDivDown(uint a, uint b, uint c) internal pure returns (uint) {{}}
    function _min(uint a, uint b) internal pure returns (uint) {{}}
    uint s; uint t; int signed; bool flag; address owner; bytes32 hash; mapping(uint => uint) map;
    uint constant K = 3;
    event E(uint a, uint b, address who);
    error Bad();
    struct S {{ uint n; uint m; }}
    mapping(uint => uint) other;
    S[] all; string title; string label;
    function pay(address payable to) internal {{ to.transfer(1); }}
    function f(uint a, uint b) internal returns (uint) {{}}
    function g(uint a, bool c, uint b) internal {{}}
    function bump() internal {{ t++; }}
    function peek() internal view returns (uint) {{ return s; }}
    function mulDivUp(uint a, uint b, uint c) internal pure returns (uint) {{}}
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
        "price = price + price;": ["price - price"],
        "p = price < price;": ["price <= price"],
        "r = a < b ? a : b;": ["a == b", "a != b", "a > b", "a >= b"],
        "if (a > b) a = b;": ["a == b", "a != b", "a < b", "a <= b"],
        "if (a > b) a = c;": ["a == b", "a != b", "a < b", "a <= b", "a >= b"],
        "for (uint k; k < a; k++) pay(to);": ["k == a", "k <= a", "k > a", "k >= a"],
        "for (uint k = 0; k < a;) { unchecked { ++k; } }": ["k == a", "k <= a", "k > a", "k >= a"],
        **{
            loop: ["k == s", "k != s", "k <= s", "k > s", "k >= s"]
            for loop in (
                "for (uint k = a; k < s; k++) {}",
                "for (uint k; k < s; k += 2) {}",
                "for (uint k; k < s; k++) s = a;",
                "for (uint k; k < s; k++) pay(to);",
                "for (uint k; k < s; k++) k = a;",
                "for (uint k; k < s;) while (p) k++;",
            )
        },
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
        "r = mulDivUp(a, b, c);": ["mulDivUp(a, c, b)"],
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
        "s = a; f(a, b);": [],
        "s = a; bump();": [],
        'title = "a"; label = "b";': [],
        "t = a; bump();": ["bump(); t = a;"],
        "s = a; r = peek();": ["r = peek(); s = a;"],
        "t = a; r = peek();": [],
        "s = a; pay(to);": ["pay(to); s = a;"],
        "r += a; pay(to);": [],
        "r = to.balance; pay(to);": ["pay(to); r = to.balance;"],
        "pay(to); emit E(a, b, to);": ["emit E(a, b, to); pay(to);"],
        "all.pop(); s = a;": [],
        "all.pop(); s = all.length;": ["s = all.length; all.pop();"],
        "s = a; t = b;": [],
        "map[a] = 1; map[b] = 2;": ["map[b] = 2; map[a] = 1;"],
        "map[1] = a; map[2] = b;": [],
        "map[a] = 1; other[a] = 2;": [],
        "all[a].n = 1; delete all;": ["delete all; all[a].n = 1;"],
        "S storage x = all[a]; x.n = a; x.m = b;": [],
        "S storage x = all[a]; x.n = a; s = b;": [],
        "S storage x = all[a]; x.n = a; emit E(x.m, b, to);": [],
        "S storage x = all[a]; x.n = a; r = all[b].n;": ["r = all[b].n; x.n = a;"],
        "S storage x = all[a]; x = all[b]; x.n = a;": ["x.n = a; x = all[b];"],
        "S memory x; S memory y = x; x.n = a; r = y.n;": ["r = y.n; x.n = a;"],
        "S memory x; x.n = a; all[b] = x;": ["all[b] = x; x.n = a;"],
        "S memory x; x.n = a; all[b].n = c;": [],
        "(s, (t, r)) = (a, (b, c)); map[t] = 1;": ["map[t] = 1; (s, (t, r)) = (a, (b, c));"],
        "require(p); pay(to);": [],
        "require(flag); pay(to);": ["pay(to); require(flag);"],
        "require(p); s = a;": [],
        'require(p, "p"); require(q, "q");': [],
        "require(s > 0); s = a;": ["s = a; require(s > 0);"],
    },
    "elim-delegate": {'to.delegatecall("");': ["to.call"]},
    "late-state-write": {
        "s = 0; t = a; to.transfer(a);": ["t = a; to.transfer(a); s = 0;", "to.transfer(a); t = a;"],
        "map[a] = 0; if (p) pay(to);": ["if (p) pay(to); map[a] = 0;"],
        "a = 0; to.transfer(a);": [],
        "s = 0; f(a, b);": [],
    },
    "delete-emit": {"emit E(a, b, to);": ["assert(true);"]},
    "delete-revert": {"if (p) revert Bad();": ["assert(true);"], 'revert("no");': ["assert(true)"]},
    "ternary-condition": {"r = p ? a : b;": ["true", "false"]},
    "loop-condition": {"while (a < b) a++;": ["false"], "for (;;) break;": []},
    "loop-jump": {
        "while (p) { if (q) break; a++; }": ["continue;", "assert(true);"],
        "while (p) { if (q) continue; }": ["break;"],
    },
    "compound-assignment": {"s += a;": ["s -= a", "s = a"], "s *= 1;": ["s = 1"], "s = a;": []},
    "bitwise": {
        "r = a & b | c;": ["a & b & c", "a & b ^ c", "a | b", "a ^ b"],
        "r = ~a << 1;": ["~a >> 1", "a"],
    },
    "negation": {"p = !q;": ["q"], "signed = -i;": ["i"]},
    "event-argument": {"emit E(a, 0, to);": ["0", "address(0)"]},
    "return-value": {"return a;": ["0"], "return 0;": []},
    "initialiser": {
        "uint x = a | b;": ["(a | b) + 1", "(a | b) - 1"],
        "uint x = 0;": ["1"],
        "bool x = p;": ["!p"],
    },
    "literal": {
        "r = a * 100;": ["101", "99"],
        "r = a * 2 days;": ["(2 days + 1)", "(2 days - 1)"],
        "p = bytes2(hash) == 0x00ff;": ["0x0100", "0x00fe"],
        "uint[2] memory x; x[0];": ["1"],
        "p = true;": ["false"],
        "if (a > 7) a = 7;": ["8", "8", "6"],
    },
    "tx-origin": {"owner = msg.sender;": ["tx.origin"]},
    "unchecked": {
        "s -= a;": ["unchecked { s -= a; }"],
        "if (p) s *= a;": ["{ unchecked { s *= a; } }"],
        "uint x = a - b;": ["uint x; unchecked { x = a - b; }"],
        "unchecked { s += a; }": ["{ s += a; }"],
        "unchecked { ++s; } s += 1; r = a / b;": [],
        "require(s >= a); s -= a;": [],
        "if (s < a || p) revert Bad(); t = b; s -= a;": [],
        "r = a > b ? a - b : b - a;": [],
        "if (a != 0) a--;": [],
        "if (small < 9) small++;": [],
        "r = uint(small) * small + K;": [],
        "r = type(uint).max - a;": [],
        "require(s >= a); pay(to); s -= a;": ["unchecked { s -= a; }"],
        "require(s >= a); while (p) s -= a;": ["{ unchecked { s -= a; } }"],
        "require(s >= a || p); s -= a;": ["unchecked { s -= a; }"],
        "r = uint(i % 2) + 2;": ["unchecked { r = uint(i % 2) + 2; }"],
    },
    "rounding": {
        "r = mulDivUp(a, b, c);": ["mulDivDown(a, b, c)"],
        "r = a.mulWad(b) + Lib.mulWadUp(a, b);": ["a.mulWadUp(b)", "Lib.mulWad(a, b)"],
        "r = a.scale(Lib.Rounding.Ceil);": ["a.scale(Lib.Rounding.Floor)"],
        "r = a.scale(Lib.Rounding.Trunc);": ["a.scale(Lib.Rounding.Expand)"],
        "r = f(a, b);": [],
    },
    "min-max": {
        "r = a.min(b);": ["a.max(b)"],
        "r = Lib.max(a, b);": ["Lib.min(a, b)"],
        "r = _min(a, b);": ["(a > b ? a : b)"],
    },
    "divide-first": {
        "r = a * b / c;": ["a / c * b"],
        "r = ((a + 1) * (b / 2)) / (c * 2);": ["(a + 1) / (c * 2) * (b / 2)"],
        "r = 3 * a / 7;": ["a / 7 * 3"],
        "r = 3 * 4 / 2 + a / b;": [],
    },
    "raw-cast": {
        "r = a.toUint128();": ["uint128(a)"],
        "signed = Lib.toInt64(a + b);": ["int64(int256(a + b))"],
        "r = uint128(a);": [],
    },
    "enum-member": {
        "p = side == Side.Buy;": ["Side.Sell"],
        "side = Side.None;": ["Side.Buy"],
        "a.scale(Lib.Rounding.Ceil);": [],
    },
    "role": {
        "hash = MINTER_ROLE;": ["DEFAULT_ADMIN_ROLE"],
        "hash = Lib.B_ROLE;": ["Lib.A_ROLE"],
        "hash = PERMIT_TYPEHASH;": [],
    },
    "look-alike": {
        "r = totalSupply;": ["totalDebt"],
        "r = pool.reserve1;": ["pool.reserve0"],
        "uint amountIn; uint amountOut; s = amountIn;": ["amountOut"],
        "uint amountIn; s = amountIn; uint amountOut;": [],
        "totalSupply = a; p = totalSupply < totalDebt;": [],
    },
    "swap-keys": {"grid[a][b] = c;": ["grid[b][a]"], "r = grid[a][a] + flags[a][p];": []},
    "signed-field": {
        "abi.encode(PERMIT_TYPEHASH, a, K, to);": [
            "abi.encode(PERMIT_TYPEHASH, K, to)",
            "abi.encode(PERMIT_TYPEHASH, a, K)",
        ],
        "ecrecover(keccak256(abi.encode(a, b)), 0, 0, 0);": ["abi.encode(a)", "abi.encode(b)"],
        "hash = keccak256(abi.encode(a, b));": [],
    },
    "call-value": {
        'to.call{gas: b, value: a}("");': ["0", "address(this).balance"],
        'to.call{value: msg.value}("");': ["0"],
    },
    "unchecked-transfer": {
        "token.safeTransfer(to, a);": ["token.transfer(to, a)"],
        "require(token.transfer(to, a));": ["token.transfer(to, a)"],
        "Lib.sendValue(to, a);": ['payable(to).call{value: a}("")'],
        "Lib.safeTransferFrom(owner, to, to, a);": [
            "{ (bool called$, ) = address(owner).call("
            'abi.encodeWithSignature("transferFrom(address,address,uint256)", to, to, a)); '
            "require(called$); }"
        ],
    },
    "disable-initializers": {"_disableInitializers();": ["assert(true)"]},
    "storage-to-memory": {"S storage x = all[a]; x.n = 1;": ["memory"], "S storage x = all[a]; r = x.n;": []},
    "assembly-opcode": {"assembly { r := add(a, not(b)) }": ["sub(a, not(b))", "mul(a, not(b))", "b"]},
    "assembly-comparison": {
        "assembly { if slt(a, b) {} }": ["0", "1", "iszero(sgt(a, b))", "lt(a, b)", "iszero(slt(a, b))"],
        "assembly { r := iszero(a) }": ["iszero(iszero(a))"],
    },
    "assembly-operand-order": {"assembly { r := sub(a, add(b, c)) }": ["sub(add(b, c), a)"]},
    "assembly-literal": {"assembly { r := shr(0x60, 0) revert(0, 0) }": ["0x61", "0x5f", "1"]},
    "assembly-delete": {"assembly { let x := 1 sstore(a, x) r := x }": ["{}", "{}"]},
}


@pytest.mark.parametrize("name", CASES)
def test_operator(name):
    bodies = list(CASES[name])
    functions = "\n".join(f"function case{n}{SIGNATURE} {{ {body} }}" for n, body in enumerate(bodies))
    names = tuple(f"case{n}" for n in range(len(bodies)))
    selection = Selection(functions=names, operators=operators.named([name]))
    mutants = mutants_of(CONTRACT.format(functions=functions), selection)
    found = {
        body: sorted(m.replacement for m in mutants if m.member.function == function)
        for body, function in zip(bodies, names, strict=True)
    }
    assert found == {body: sorted(expected) for body, expected in CASES[name].items()}


DECLARATIONS = {
    "constant": (
        "contract C { uint constant A = 30; uint constant B = A * 2; uint constant Z = 0; }",
        ["31", "29", "A * 2 + 1", "A * 2 - 1", "1"],
    ),
    "late-state-write": (
        "contract C { uint s; constructor(address payable to) { s = 1; to.transfer(1); } }",
        [],
    ),
    "remove-modifier": (
        "contract B { constructor(uint) {} } contract C is B { modifier m() { _; } constructor() B(1) m {} }",
        [""],
    ),
}


@pytest.mark.parametrize("name", DECLARATIONS)
def test_operator_on_declarations(name):
    text, expected = DECLARATIONS[name]
    assert [m.replacement for m in mutants_of(text, Selection(operators=operators.named([name])))] == expected


def test_every_operator_has_cases():
    assert operators.named([*CASES, *DECLARATIONS]) == operators.ALL


def test_the_manual_lists_the_operators_as_the_command_does():
    page = run(REPOSITORY, ["understudy", "operators", "--markdown"]).out
    assert (REPOSITORY / "docs/operators.md").read_text() == page
    assert "    + x * y" in run(REPOSITORY, ["understudy", "operators"]).out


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


def test_names_come_from_imported_files_too(tmp_path):
    imported = """
        enum Phase { Open, Closed }
        struct Book { uint totalAssets; uint totalShares; }
        function divUp(uint a, uint b) pure returns (uint) { return (a + b - 1) / b; }
        function divDown(uint a, uint b) pure returns (uint) { return a / b; }"""
    code = """import "./Types.sol";
        function f(Book memory book, Phase at) pure returns (uint) {
            return at == Phase.Open ? divUp(book.totalAssets, 2) : 0;
        }"""
    write(tmp_path, {"Types.sol": imported})
    target = Target(Source("Code.sol", HEADER + code), Compilation(install.obtain(SOLC), tmp_path))
    assert {m.replacement for m in generate([target], Selection(operators=operators.PROTOCOL))} == {
        "Phase.Closed",
        "divDown(book.totalAssets, 2)",
        "book.totalShares",
    }
