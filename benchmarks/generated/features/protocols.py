"""Code for the operators for protocols. Several of their watches run the mutant beside the original."""

from ..part import Part
from .registry import feature


def _import_helper(part: Part, text: str) -> None:
    """A file outside `src`, as a library's is, and so never mutated."""
    part.file("lib/$Code/Helper.sol", text)
    part.source('import "../lib/$Code/Helper.sol";')


@feature
def rounding_and_casts(part: Part) -> None:
    _import_helper(
        part,
        """library RoundingMath {
            function divDown(uint256 a, uint256 b) internal pure returns (uint256) { return a / b; }
            function divUp(uint256 a, uint256 b) internal pure returns (uint256) { return (a + b - 1) / b; }
            function min(uint256 a, uint256 b) internal pure returns (uint256) { return a < b ? a : b; }
            function max(uint256 a, uint256 b) internal pure returns (uint256) { return a < b ? b : a; }
            function toUint8(uint256 a) internal pure returns (uint8) { require(a < 256); return uint8(a); }
        }""",
    )
    part.choose("value", "x.divDown(4)", "x.divUp(4)", "x.min(8)", "x * 3 / 4", "(x * 40).toUint8()")
    part.choose("input", 4, 8, 9, "type(uint256).max")
    part.source("""
        contract $Code {
            using RoundingMath for uint256;
            function run(uint256 x) external pure returns (uint256 r) {
                r = $value;
                if (x > 100) r = r / 2;
            }
        }""")
    part.twin()
    # The mutant of `divDown` reverts on the largest input, and the test catches that.
    part.check("""
        (bool ok, bytes memory answer) = address(subject).call(abi.encodeCall(subject.run, ($input)));
        address twin = address(new ${Code}Twin());
        (bool same, bytes memory right) = twin.call(abi.encodeCall(subject.run, ($input)));
        require(ok ? same && keccak256(answer) == keccak256(right) : !same || $input > 100);""")


@feature
def user_defined_operators(part: Part) -> None:
    _import_helper(
        part,
        """type ${Code}Unit is uint64;
        using {${Code}Add as +, ${Code}Sub as -, ${Code}Lt as <, ${Code}Le as <=} for ${Code}Unit global;
        function ${Code}Add(${Code}Unit a, ${Code}Unit b) pure returns (${Code}Unit) {
            return ${Code}Unit.wrap(${Code}Unit.unwrap(a) + ${Code}Unit.unwrap(b));
        }
        function ${Code}Sub(${Code}Unit a, ${Code}Unit b) pure returns (${Code}Unit) {
            return ${Code}Unit.wrap(${Code}Unit.unwrap(a) - ${Code}Unit.unwrap(b));
        }
        function ${Code}Lt(${Code}Unit a, ${Code}Unit b) pure returns (bool) {
            return ${Code}Unit.unwrap(a) < ${Code}Unit.unwrap(b);
        }
        function ${Code}Le(${Code}Unit a, ${Code}Unit b) pure returns (bool) { return !(b < a); }""",
    )
    part.source("""
        contract $Code {
            function run(uint64 x, uint64 y) external pure returns (uint64) {
                (${Code}Unit a, ${Code}Unit b) = (${Code}Unit.wrap(x), ${Code}Unit.wrap(y));
                ${Code}Unit sum = a + b;
                return a < b ? 1 : ${Code}Unit.unwrap(sum);
            }
        }""")
    part.choose("call", "run(5, 0) == 5", "run(5, 5) == 10", "run(2, 5) == 1", "run(5, 2) > 0")
    part.check("require(subject.$call);")


@feature
def names_that_look_alike(part: Part) -> None:
    part.source("""
        contract $Code {
            enum Phase { Open, Closed, Settled }
            Phase phase;
            mapping(uint256 => mapping(uint256 => uint256)) owed;
            function run(uint256 amount0, uint256 amount1) external returns (uint256) {
                if (phase != Phase.Closed) owed[amount0][amount1] += amount0;
                phase = Phase.Settled;
                return owed[$a][amount1];
            }
        }""")
    part.choose("second", "$a", "$b")
    part.check("require(subject.run($a, $second) >= $a);")
