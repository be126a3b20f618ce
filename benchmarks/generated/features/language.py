"""Solidity in which a switch is hard to place, or whose callers are hard to see."""

from ..part import Part
from .registry import feature


@feature
def free_function(part: Part) -> None:
    part.source("""
        function scaled(uint256 x) pure returns (uint256) { return $formula; }
        contract $Code {
            using {scaled} for uint256;
            function f(uint256 x) external pure returns (uint256) { return x.scaled(); }
        }""")
    part.choose("call", "subject.f($x)", "scaled($x)")
    part.check("require($call $matches);")


@feature
def user_defined_operator(part: Part) -> None:
    part.source("""
        type Amount is uint256;
        using {negated as -} for Amount global;
        function negated(Amount amount) pure returns (Amount) {
            uint256 x = Amount.unwrap(amount);
            return Amount.wrap($formula);
        }
        contract $Code {}""")
    part.check("require(Amount.unwrap(-Amount.wrap($x)) $matches);")


@feature
def constants(part: Part) -> None:
    part.source("""
        uint256 constant UNIT = $a;
        contract $Code {
            uint256 constant DOUBLE = UNIT * 2;
            uint256 constant SLOTS = $b;
            uint256[SLOTS] slots;
            function size() external view returns (uint256) { return slots.length; }
            function share(uint256 x) external pure returns (uint256) { return x / DOUBLE; }
        }""")
    part.choose("assertion", "subject.size() >= $b", "subject.share(100) <= uint256(50) / $a", "UNIT <= $a")
    part.check("require($assertion);")


@feature
def constant_in_a_test(part: Part) -> None:
    """A mutant may stop the test file compiling: by a division by zero, or by the length of an array."""
    part.source("uint256 constant WIDTH = 2; uint256 constant STEP = 1; contract $Code {}")
    part.choose(
        "use", "require($x / STEP > 0);", "uint8[WIDTH] memory pair = [1, 2]; require(pair[0] == STEP);"
    )
    part.check("$use")


@feature
def constants_beside_assembly(part: Part) -> None:
    """They are too many to rebuild, and reading one would overwrite what a mutant has not allocated."""
    part.source("""
        contract $Code {
            uint256 constant LOW = 1 << $a;
            uint256 constant HIGH = 3 << $b;
            function f() external pure returns (uint256) {
                bytes memory data;
                assembly { data := mload(0x40) mstore(data, $a) mstore(0x40, add(data, 0x40)) }
                return (HIGH | LOW) + data.length;
            }
        }""")
    part.choose("comparison", "==", ">=", "<=")
    part.check("require(subject.f() $comparison ((3 << $b) | (1 << $a)) + $a);")


@feature
def immutables(part: Part) -> None:
    part.source("""
        contract $Code {
            uint256 public immutable value;
            constructor(uint256 x) { require(x != 0); value = $formula; }
        }""")
    part.check("require(subject.value() $matches);", deployment="new $Code($x)")


@feature
def base_constructor(part: Part) -> None:
    """The code runs in an initialiser, and in the argument of a base."""
    part.source("""
        contract ${Code}Parent { uint256 public first; constructor(uint256 x) { first = $formula; } }
        contract $Code is ${Code}Parent($x) { uint256 public second = $a; }""")
    part.choose("assertion", "subject.first() $matches", "subject.second() >= $a")
    part.check("require($assertion);")


@feature
def transient_storage(part: Part) -> None:
    part.choose("store", "held = $formula;", "uint256 r = $formula; assembly { tstore(0, r) }")
    part.source("""
        contract $Code {
            uint256 public transient held;
            function f(uint256 x) external returns (uint256) { $store return this.held(); }
        }""")
    part.check("require(subject.f($x) $matches);")


@feature
def storage_pointer(part: Part) -> None:
    part.source("""
        contract $Code {
            struct Account { uint256 balance; }
            mapping(address => Account) public accounts;
            function credit(uint256 x) external {
                Account storage mine = accounts[msg.sender];
                mine.balance += x;
            }
        }""")
    part.choose("again", "", "subject.credit(0);")
    part.check("subject.credit($y); $again require(subject.accounts(address(this)) $matches);")


@feature
def scratch_memory(part: Part) -> None:
    """A value waits in the scratch space, which a switch that hashes would overwrite."""
    part.source("""
        contract $Code {
            uint256 constant EXTRA = $a;
            function f(uint256 x) external pure returns (uint256 r) {
                assembly { mstore(0, x) }
                x = EXTRA;
                assembly { r := add(mload(0), x) }
            }
        }""")
    part.choose("compare", "==", ">=", "<=")
    part.check("require(subject.f($x) $compare $x + $a);")


@feature
def deep_stack(part: Part) -> None:
    """The function has almost no room on the stack, for a switch or for a mutant."""
    count = part.dice.pick(11, 12)
    part.choose("parameters", ", ".join(f"uint256 p{number}" for number in range(count)))
    part.choose("arguments", ", ".join(["x"] * count))
    part.source("""
        contract $Code {
            function f(uint256 x, $parameters) internal pure returns (uint256 r) { r = $formula; }
            function g(uint256 x) external pure returns (uint256) { return f(x, $arguments); }
        }""")
    part.check("require(subject.g($x) $matches);")
