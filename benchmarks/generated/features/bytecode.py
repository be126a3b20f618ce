"""Tests that look at bytecode, or load it from an artifact."""

from ..part import Part
from .registry import feature


def _choose_size(part: Part) -> None:
    """A source with code that no test runs; `$size` is its size, and `$usual` that of its twin."""
    part.source("""
        contract $Code {
            uint256 total;
            function add(uint256 x) external { require(x != $a, "not this amount"); total += x; }
        }""")
    part.twin()
    part.helper(
        "function sizeOf$Code(address at) view returns (uint256 n) { assembly { n := extcodesize(at) } }"
    )
    part.choose(
        "size",
        "address(subject).code.length",
        "sizeOf$Code(address(subject))",
        "type($Code).runtimeCode.length",
        'vm.getDeployedCode("$Code.sol:$Code").length',
    )
    part.choose("usual", "type(${Code}Twin).runtimeCode.length")


@feature
def least_code_size(part: Part) -> None:
    _choose_size(part)
    part.choose("slack", 0, 5, 40)
    part.check("require($size + $slack >= $usual);")


@feature
def most_code_size(part: Part) -> None:
    _choose_size(part)
    part.choose("slack", 0, 5, 40, 20000)
    part.check("require($size <= $usual + $slack);")


@feature
def code_hash(part: Part) -> None:
    # Without metadata, the twin has the same bytes.
    part.settings |= {"bytecode_hash": "none", "cbor_metadata": False}
    part.source()
    part.twin()
    part.choose("other", "new $Code()", "new ${Code}Twin()")
    part.choose("modulus", 2, "type(uint256).max")
    part.check(
        """
        uint256 usual = uint256(address($other).codehash);
        require(uint256(address(subject).codehash) % $modulus == usual % $modulus);"""
    )


@feature
def create2_address(part: Part) -> None:
    part.source("""
        contract ${Code}Child { $function }
        contract $Code { function make(bytes32 salt) external { new ${Code}Child{salt: salt}(); } }""")
    part.choose("code", "type(${Code}Child).creationCode", 'vm.getCode("$Code.sol:${Code}Child")')
    part.check("""
        bytes32 hash = keccak256(abi.encodePacked(hex"ff", subject, uint256($a), keccak256($code)));
        subject.make(bytes32(uint256($a)));
        require(${Code}Child(address(uint160(uint256(hash)))).f($x) $matches);""")


@feature
def mined_address(part: Part) -> None:
    """Like a Uniswap hook, it accepts only some addresses, so the test searches for a salt."""
    part.source("""
        contract $Code {
            constructor() { require(uint160(address(this)) & 3 == 1); }
            $function
        }""")
    part.helper("""
        function mine(address deployer) returns ($Code) {
            bytes32 code = keccak256(type($Code).creationCode);
            for (uint256 salt;; salt++) {
                if (uint256(keccak256(abi.encodePacked(hex"ff", deployer, salt, code))) & 3 == 1) {
                    return new $Code{salt: bytes32(salt)}();
                }
            }
        }""")
    part.check("require(subject.f($x) $matches);", deployment="mine(address(this))")


@feature
def artifact_of_a_source(part: Part) -> None:
    """The suite imports nothing of the source."""
    part.source()
    part.choose("artifact", '"$Code.sol:$Code"', '"src/$Code.sol:$Code"', 'string.concat("$Code", ".sol")')
    part.choose(
        "deploy",
        "at = vm.deployCode($artifact);",
        "bytes memory code = vm.getCode($artifact); assembly { at := create(0, add(code, 32), mload(code)) }",
    )
    part.file(
        "test/${Code}Alone.t.sol",
        """
        import "./Vm.sol";
        contract ${Code}AloneTest {
            function test_artifact() public {
                address at;
                $deploy
                (, bytes memory answer) = at.call(abi.encodeWithSignature("f(uint256)", $x));
                require(abi.decode(answer, (uint256)) $matches);
            }
        }""",
    )


@feature
def artifact_of_a_mock(part: Part) -> None:
    """The source runs only inside a mock, which lives in another suite's file."""
    part.source(
        "contract $Code { function g(uint256 x) internal pure returns (uint256) { return $formula; } }"
    )
    part.file(
        "test/${Code}Home.t.sol",
        """
        import "../src/$Code.sol";
        contract ${Code}Exposed is $Code {
            function f(uint256 x) external pure returns (uint256) { return g(x); }
        }
        contract ${Code}HomeTest { function test_nothing() public {} }""",
    )
    part.file(
        "test/${Code}Alone.t.sol",
        """
        import "./Vm.sol";
        interface Exposed { function f(uint256) external returns (uint256); }
        contract ${Code}AloneTest {
            Exposed mock;
            function setUp() public { mock = Exposed(vm.deployCode("${Code}Home.t.sol:${Code}Exposed")); }
            function test_mock() public { require(mock.f($x) $matches); }
        }""",
    )
