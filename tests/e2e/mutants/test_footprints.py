"""What a test can do, as read from solc's references."""

import re

import pytest

from core.solidity.call_graph import read_call_graph
from core.solidity.source import Source
from integrations.solidity_tests import footprints
from integrations.solidity_tests.cheatcodes import EVERY_EFFECT, Effect, is_cheatcode_name
from tests.e2e.mutants.support import FORGES, HEADER, compilation

CODE = """
type Price is uint;
using {plus as +} for Price global;
function plus(Price a, Price) pure returns (Price) { return a; }
uint constant LIMIT = 5;
abstract contract Base {
    function entry() external { hook(); }
    function hook() internal virtual {}
}
contract Code is Base {
    function hook() internal override { overriding(); }
    function overriding() internal {}
    function exists(string calldata) external pure returns (bool) { return true; }
    function writeJson() external {}
    function spare() external pure returns (uint) { return LIMIT; }
    function isContract(address a) external view returns (bool) {
        uint n; assembly { n := extcodesize(a) } return n > 0;
    }
    function dataSize(address a) external view returns (uint) { return a.code.length - 1; }
    function needsGas() external view { require(gasleft() > 50000); }
    function refund() external view returns (uint) { uint start = gasleft(); return start - gasleft(); }
    receive() external payable { received(); }
    function received() internal {}
}
contract Made { constructor() {} }
contract Maker { function make() external { new Made(); } }
contract NeverCreated is Base {
    function hook() internal override { elsewhere(); }
    function elsewhere() internal {}
}
"""
HELPERS = """
import {Code as Renamed, Maker, Price} from "src/Code.sol";
library console { function log(uint) internal pure {} }
interface Hevm {
    function deal(address, uint) external;
    function writeFile(string calldata, string calldata) external;
    function envUint(string calldata) external returns (uint);
    function envAddress(string calldata) external returns (address);
    function snapshotGasLastCall(string calldata) external returns (uint);
    function getCode(string calldata) external returns (bytes memory);
    function fromTheFuture() external;
    function ffi(string[] calldata) external returns (bytes memory);
}
interface Handed { function unixTime() external returns (uint); }
address constant HEVM = address(uint160(uint(keccak256("hevm cheat code"))));
Hevm constant cheats = Hevm(HEVM);
string constant NAME = "AMOUNT";
abstract contract GasSnapshot {
    uint start;
    bool check = cheats.envUint("FORGE_SNAPSHOT_CHECK") > 0;
    constructor() { _mkdirp(); }
    function _mkdirp() private { cheats.ffi(new string[](3)); }
    function snapStart() internal { start = gasleft(); }
    function setCheckMode() internal { check = true; }
}
struct Log { uint ffi; }
struct Case { string name; }
library Names { string constant AMOUNT = NAME; }
"""
EFFECTS = {
    "cheats.deal(address(1), 1);": Effect.NONE,
    'code.exists(""); code.writeJson(); Log(1).ffi;': Effect.NONE,
    'Renamed(payable(cheats.envAddress("A"))).spare();': Effect.READS_VARIABLE,
    'cheats.writeFile("a", "b");': Effect.WRITES_FILES,
    "cheats.fromTheFuture();": EVERY_EFFECT,
    "Handed(msg.sender).unixTime();": Effect.READS_CLOCK,
    'HEVM.call(abi.encodeWithSignature("ffi(string[])"));': Effect.RUNS_PROGRAMS,
    "HEVM.call(abi.encodeCall(Hevm.deal, (address(1), 1)));": Effect.NONE,
    "HEVM.call(msg.data);": EVERY_EFFECT,
    "address a = HEVM; cheats.deal(a, 1); a.call(msg.data);": EVERY_EFFECT,
    "address a = HEVM; assembly { pop(call(gas(), a, 0, 0, 4, 0, 0)) }": EVERY_EFFECT,
    "Case[1] memory cases; cheats.envUint(cases[0].name);": Effect.READS_ENVIRONMENT,
    "cheats.envUint(Names.AMOUNT);": Effect.READS_VARIABLE,
    "cheats.envUint(NAME);": Effect.READS_VARIABLE,
    'cheats.envUint(string.concat(NAME, "S"));': Effect.READS_ENVIRONMENT,
}
MEASURES = {
    "uint g = gasleft(); code.spare(); require(g - gasleft() < 9);": True,
    "uint g = gasleft(); code.spare(); uint used = g - gasleft(); console.log(used);": False,
    "uint g; assembly { g := gas() } stored = g;": True,
    "assembly { pop(call(gas(), caller(), 0, 0, 0, 0, 0)) }": False,
    "code.needsGas();": False,
    "code.needsGas{gas: 60000}();": True,
    "code.refund();": True,
    'cheats.snapshotGasLastCall("a");': False,
    'require(cheats.snapshotGasLastCall("a") < 9);': True,
    "require(address(code).code.length > 0); code.isContract(HEVM); code.dataSize(HEVM);": False,
    "require(address(code).code.length > 900);": True,
    "bytes memory c = type(Renamed).runtimeCode; uint n = c.length; require(n > stored);": True,
    'require(cheats.getCode("Code").length > 900);': True,
}
NAMED = {
    "code.entry();": {"entry", "hook", "overriding", "receive", "received"},
    "Price.wrap(1) + Price.wrap(2);": {"plus", "Price"},
    'address(code).call(abi.encodeWithSignature("spare()"));': {"spare", "LIMIT", "receive", "received"},
    "": set(),
}
GAS_LIMITED = {
    "payable(code).transfer(1);": {"receive", "received"},
    'payable(code).call{value: 1}("");': set(),
    "code.spare{gas: gasleft() - 9}();": set(),
    "code.spare{gas: 9000}();": {"spare", "LIMIT", "receive", "received"},
    "new Maker().make{gas: 90000}();": {"make", "constructor", "receive", "received"},
    "assembly { pop(call(2300, caller(), 1, 0, 0, 0, 0)) }": {"receive", "received"},
}
TIMING = "uint g = gasleft(); {} require(g - gasleft() < 9);".format
# Whether the figures depend on the code of Code, which the suite has deployed; None if on every file.
MEASURED = {
    TIMING("code.writeJson();"): True,
    TIMING("stored++;"): False,
    TIMING("new Maker();"): None,
    TIMING("address(code).call(msg.data);"): None,
    TIMING("stored = address(code).code.length;"): None,
    TIMING("stored = uint(address(code).codehash);"): None,
}
BODIES = [*EFFECTS, *MEASURES, *NAMED, *GAS_LIMITED, *MEASURED]


@pytest.fixture(scope="module")
def graph():
    tests = "\n".join(f"function test_{n}() public {{ {body} }}" for n, body in enumerate(BODIES))
    suite = f"{HELPERS}contract Suite {{ Renamed code = new Renamed(); uint stored;\n{tests} }}"
    suite += """contract Snapping is GasSnapshot {
        function test_records() public { snapStart(); }
        function test_checks() public { setCheckMode(); snapStart(); }
    }
    contract MeasuringEarly {
        uint cost;
        function setUp() public { uint g = gasleft(); new Renamed(); cost = g - gasleft(); }
        function test_cost() public view { require(cost < 9); }
    }"""
    files = {"src/Code.sol": HEADER + CODE, "test/Suite.t.sol": HEADER + suite}
    return read_call_graph([(compilation(), list(files))], lambda name: Source(name, files[name]))


def footprints_of(graph, **settings):
    imports = {"test/Suite.t.sol": ["src/Code.sol"], "src/Code.sol": []}
    settings = footprints.TestSettings(forks=False, **settings)
    known = footprints.Footprints(graph, imports, ["src/Code.sol"], lambda name: "test" in name, settings)
    return lambda suite, test: known.of("test/Suite.t.sol", suite, test, None, frozenset())


@pytest.fixture(scope="module")
def footprint(graph):
    of = footprints_of(graph)
    return lambda body: of("Suite", f"test_{BODIES.index(body)}")


def names(graph, places):
    found = (graph.at[place][0] for place in places if place.path == "src/Code.sol")
    return {declaration.name or declaration.kind for declaration in found} - {"base"}


@pytest.mark.parametrize("body", EFFECTS)
def test_cheatcodes(footprint, body):
    assert footprint(body).effects == EFFECTS[body]


def test_the_name_of_a_variable_may_be_a_constant(footprint):
    for name in "NAME", "Names.AMOUNT":
        assert footprint(f"cheats.envUint({name});").variables == {"AMOUNT"}


@pytest.mark.parametrize("body", MEASURES)
def test_measuring_gas_or_code_size(footprint, body):
    assert footprint(body).measures == MEASURES[body]


@pytest.mark.parametrize("body", MEASURED)
def test_gas_depends_on_the_contracts_that_run(graph, footprint, body):
    measured = footprint(body).measured
    assert footprint(body).measures
    assert (None if measured is None else {"spare", "LIMIT"} <= names(graph, measured)) == MEASURED[body]


def test_gas_that_a_set_up_measures_or_a_snapshot_checks_depends_on_every_file(graph):
    assert footprints_of(graph)("MeasuringEarly", "test_cost").measured is None
    name = f"test_{BODIES.index(TIMING('stored++;'))}"
    assert footprints_of(graph, checks_gas_snapshots=True)("Suite", name).measured is None


def test_the_gas_snapshot_library_measures_only_when_it_checks(graph):
    assert not footprints_of(graph)("Snapping", "test_records").measures
    assert footprints_of(graph)("Snapping", "test_records").is_repeatable
    assert footprints_of(graph)("Snapping", "test_checks").measures
    assert footprints_of(graph, checks_gas_snapshots=True)("Snapping", "test_records").measures


@pytest.mark.parametrize("body", NAMED)
def test_calls_land_only_in_contracts_that_are_created(graph, footprint, body):
    assert names(graph, footprint(body).named) == NAMED[body]
    assert "writeJson" in names(graph, footprint(body).callable)
    assert "elsewhere" not in names(graph, footprint(body).callable)


@pytest.mark.parametrize("body", GAS_LIMITED)
def test_calls_with_a_fixed_amount_of_gas(graph, footprint, body):
    assert names(graph, footprint(body).gas_limited) == GAS_LIMITED[body]


def test_the_table_has_every_cheatcode_of_the_newest_forge():
    # forge keeps each one's declaration, for its error messages.
    declared = set(
        re.findall(rb"function (\w+)\([^)]*\) external", (FORGES / "newest/bin/forge").read_bytes())
    )
    assert len(declared) > 250
    in_templates = {"increment", "number", "setNumber", "sendMail"}  # those of `forge init`
    assert {name for name in map(bytes.decode, declared) if not is_cheatcode_name(name)} <= in_templates
