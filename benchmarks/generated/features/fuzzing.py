"""Fuzz and invariant tests. Their inputs are so few, or their runs so many, that luck has no part."""

from ..part import Part
from .registry import feature, feature_since


@feature
def fuzz(part: Part) -> None:
    part.source()
    part.choose("runs", 200, 300)
    part.choose("assume", "", "vm.assume(raw % 5 != 0);")
    part.choose("compare", "==", ">=", "<=")
    part.member("""
        $Code fuzzed = new $Code();
        /// forge-config: default.fuzz.runs = $runs
        function testFuzz_formula(uint256 raw) public view {
            $assume
            uint256 x = $x + uint256(keccak256(abi.encode(raw))) % 3;
            require(fuzzed.f(x) $compare ($formula));
        }""")


@feature
def rare_branch(part: Part) -> None:
    """One input in 32 reaches the source, by a selector that no text spells."""
    part.source()
    part.choose(
        "selector",
        'bytes4(keccak256(bytes(string.concat("f(", "uint256)"))))',
        "bytes4(uint32(0xb3de648a) + uint32(raw % 1 + 1))",
    )
    part.member("""
        address rarelyCalled = address(new $Code());
        /// forge-config: default.fuzz.runs = 1000
        function testFuzz_rare(uint256 raw) public view {
            if (uint256(keccak256(abi.encode(raw))) % 32 != $a) return;
            (, bytes memory answer) = rarelyCalled.staticcall(abi.encodeWithSelector($selector, $x));
            require(abi.decode(answer, (uint256)) $matches);
        }""")


@feature
def fuzz_assumption(part: Part) -> None:
    """A mutant may make the fuzzer reject every input, which fails the test."""
    part.settings["fuzz.max_test_rejects"] = 2000
    part.source(
        "contract $Code { function allows(uint256 x) external pure returns (bool) { return x <= $b; } }"
    )
    part.member("""
        $Code gate = new $Code();
        function testFuzz_allowed(bool high) public view {
            vm.assume(gate.allows(high ? $b + 1 : $a));
            require(!high);
        }""")


@feature
def fuzz_fixture(part: Part) -> None:
    """Only the fixture runs the source. The offset tells its value from the fuzzer's own."""
    part.source()
    part.member("""
        $Code sampler = new $Code();
        function offset() internal view returns (uint256) { return uint256(keccak256(abi.encode(this))); }
        function fixtureSample() public view returns (uint256[] memory samples) {
            samples = new uint256[](1);
            samples[0] = offset() ^ uint64(sampler.f($x));
        }
        function testFuzz_sample(uint256 sample) public view {
            sample ^= offset();
            if (sample <= type(uint64).max) require(sample $matches);
        }""")


def invariant_suite(part: Part, handler: str, members: str) -> None:
    """A suite whose only target is a handler of `subject`."""
    part.choose("handler", handler)
    part.choose("members", members)
    part.helper("""
        contract ${Code}Handler {
            $Code immutable subject;
            uint256 public calls;
            constructor($Code given) { subject = given; }
            $handler
        }""")
    part.suite("""
        /// forge-config: default.invariant.runs = 3
        /// forge-config: default.invariant.depth = 40
        contract ${Code}InvariantTest {
            $Code subject;
            ${Code}Handler handler;
            function setUp() public { subject = new $Code(); handler = new ${Code}Handler(subject); }
            function targetContracts() public view returns (address[] memory targets) {
                targets = new address[](1);
                targets[0] = address(handler);
            }
            $members
        }""")


_TALLY = "contract $Code { uint256 public total; function add(uint256 x) external { total += $formula; } }"
_ADD = "function add() external { subject.add($x); calls++; }"


@feature
def several_invariants(part: Part) -> None:
    part.source(_TALLY)
    part.choose("first", "true", "subject.total() <= handler.calls() * $y")
    invariant_suite(
        part,
        _ADD,
        """
        function invariant_a() public view { require($first); }
        function invariant_b() public view { require(subject.total() >= handler.calls() * $y); }""",
    )


@feature
def fail_on_revert(part: Part) -> None:
    """Of two invariants that always hold, one may fail on a revert in the handler."""
    part.source("contract $Code { function take(uint256 x) external pure { require(x < $b || x == 50); } }")
    part.choose("strict", "true", "true", "false")
    invariant_suite(
        part,
        "function low() external { subject.take($a); } function high() external { subject.take(50); }",
        """
        function invariant_lenient() public {}
        /// forge-config: default.invariant.fail-on-revert = $strict
        function invariant_strict() public {}""",
    )


@feature
def deep_invariant(part: Part) -> None:
    """The source runs only late in a sequence."""
    part.source()
    invariant_suite(
        part,
        "uint256 public last = $y; function step() external { if (++calls > 35) last = subject.f($x); }",
        "function invariant_last() public view { require(handler.last() $matches); }",
    )


@feature
def after_invariant(part: Part) -> None:
    part.source()
    invariant_suite(
        part,
        "function step() external { calls++; }",
        """
        function invariant_nothing() public {}
        function afterInvariant() public view { require(subject.f($x) $matches); }""",
    )


@feature
def invariant_without_a_handler(part: Part) -> None:
    """The fuzzer calls the source itself, so no test names the function."""
    part.source("""
        contract $Code {
            uint256 public level;
            function raise() external { if (level < $a) level += 1; }
        }""")
    part.suite("""
        contract ${Code}InvariantTest {
            $Code subject;
            function setUp() public { subject = new $Code(); }
            /// forge-config: default.invariant.runs = 2
            /// forge-config: default.invariant.depth = 15
            function invariant_capped() public view { require(subject.level() <= $a); }
        }""")


@feature_since(1, 7)
def invariant_check_interval(part: Part) -> None:
    """The invariant is checked only at the end of a run, and would fail on a shorter one."""
    part.source(_TALLY)
    invariant_suite(
        part,
        _ADD,
        """
        /// forge-config: default.invariant.check-interval = 0
        function invariant_late() public view { require(handler.calls() == 0 || subject.total() >= 40); }""",
    )
