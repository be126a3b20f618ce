"""What forge does with a suite: hooks, inheritance, inline config, tables and skips."""

from ..part import Part
from .registry import feature


def _add_idle_tests(part: Part) -> None:
    """Tests that reach the constant `LIMIT` and kill nothing, so that a tool may want to leave some out."""
    for number in range(part.dice.pick(0, 8)):
        part.member(f"function test_idle{number}$Code() public view {{ the$Code.LIMIT(); }}")


@feature
def table_test(part: Part) -> None:
    """Only the fixture runs the source, or only the last row does."""
    part.source()
    part.choose("last", "Row(false, tabled.f($x))", "Row(true, 0)")
    part.member("""
        struct Row { bool isComputed; uint256 value; }
        $Code tabled = new $Code();
        function fixtureRow() public view returns (Row[] memory rows) {
            rows = new Row[](2);
            rows[0] = Row(false, $y);
            rows[1] = $last;
        }
        function tableRows(Row memory row) public view {
            require((row.isComputed ? tabled.f($x) : row.value) $matches);
        }""")


@feature
def inline_isolate(part: Part) -> None:
    """Each of the two tests fails under the other's setting."""
    part.settings["isolate"] = False
    part.source("""
        contract $Code {
            uint256 public constant LIMIT = $a;
            uint256 public transient held;
            function hold() external { held = LIMIT; }
        }""")
    part.choose("parameter", "", "bool")
    part.member("""
        $Code the$Code = new $Code();
        /// forge-config: default.isolate = true
        function test_forgotten($parameter) public { the$Code.hold(); require(the$Code.held() == 0); }
        function test_held() public { the$Code.hold(); require(the$Code.held() >= $a); }""")
    _add_idle_tests(part)


@feature
def natspec(part: Part) -> None:
    """A comment that outlived its test would not compile on the next one."""
    part.source("""
        contract $Code {
            uint256 public constant LIMIT = $b;
            /// @notice Names `vm.ffi` and `gasleft()`, and uses neither.
            /// @param x The amount
            /// @return Whether it fits
            function fits(uint256 x) external pure returns (bool) { return x <= LIMIT; }
        }""")
    part.member("""
        $Code the$Code = new $Code();
        /// @param small Which amount to try
        function testFuzz_fits(bool small) public view { require(the$Code.fits(small ? 0 : $a)); }
        /** @dev The edge. } */
        function test_fitsAtTheEdge() public view { require(the$Code.fits($b)); }""")
    _add_idle_tests(part)


@feature
def internal_expect_revert(part: Part) -> None:
    part.source("library $Code { function check(uint256 x) internal pure { require(x < $b); } }")
    part.member("""
        /// forge-config: default.allow_internal_expect_revert = true
        function test_internalRevert() public { vm.expectRevert(); $Code.check($b); }""")


@feature
def inherited_tests(part: Part) -> None:
    """One test reaches different code in each suite that inherits it."""
    part.source("contract $Code { $function function g() external pure returns (uint256) { return $y; } }")
    part.helper("""
        abstract contract ${Code}Base {
            $Code subject;
            function setUp() public virtual { subject = new $Code(); }
            function value() internal view virtual returns (uint256) { return subject.g(); }
            function test_value() public view virtual { require(value() $matches); }
        }""")
    part.choose("override", "", "function test_value() public view override {}")
    part.suite("""
        contract ${Code}PlainTest is ${Code}Base { $override }
        contract ${Code}OtherTest is ${Code}Base {
            function setUp() public override { super.setUp(); }
            function value() internal view override returns (uint256) { return subject.f($x); }
        }""")


@feature
def suite_inherits_the_source(part: Part) -> None:
    part.source("""
        abstract contract $Code {
            uint256 internal start = $a;
            function g(uint256 x) internal pure returns (uint256) { return $formula; }
        }""")
    part.suite("""
        contract ${Code}HeirTest is $Code {
            function test_inherited() public view { require(start >= $a && g($x) $matches); }
        }""")


@feature
def overloaded_tests(part: Part) -> None:
    """A filter by name alone would take the wrong one."""
    part.source()
    part.member("""
        function test_same() public {}
        function test_same(bool) public { require(new $Code().f($x) $matches); }
        function test_sameAgain() public {}""")


@feature
def before_test_setup(part: Part) -> None:
    """The hook runs a function first, which may be a test too, and the last test depends on it."""
    part.source(
        "contract $Code { uint256 public last; function set(uint256 x) external { last = $formula; } }"
    )
    part.choose("first", "prepare", "test_prepare")
    part.suite("""
        contract ${Code}HookTest {
            $Code subject = new $Code();
            function beforeTestSetup(bytes4 test) public pure returns (bytes[] memory calls) {
                if (test != this.test_last.selector) return calls;
                calls = new bytes[](1);
                calls[0] = abi.encodeWithSignature("$first()");
            }
            function $first() public { subject.set($x); }
            function test_last() public view { require(subject.last() $matches); }
        }""")


def _choose_skip(part: Part) -> None:
    """With no mutant, either a failing test is skipped or a passing one runs."""
    part.source(
        "contract $Code { function isOff(uint256 x) external pure returns (bool) { return x > $a; } }"
    )
    level, assertion = part.dice.pick(
        ("$b", "false"), ("$b", "!subject.isOff(0)"), ("1", "subject.isOff($b)")
    )
    part.choose("skip", f"vm.skip(subject.isOff({level}));")
    part.choose("assertion", assertion)


@feature
def skip_in_a_test(part: Part) -> None:
    _choose_skip(part)
    part.check("$skip require($assertion);", in_test=True)
    part.member("function test_neverSkipped() public {}")


@feature
def skip_in_set_up(part: Part) -> None:
    _choose_skip(part)
    part.suite("""
        contract ${Code}SkippedTest {
            $Code subject = new $Code();
            function setUp() public { $skip }
            function test_woken() public view { require($assertion); }
        }""")
    part.member("function test_neverSkippedBySetUp() public {}")


@feature
def woken_test(part: Part) -> None:
    """A skipped test is the only one to name the source, and it fails only once a mutant wakes it."""
    part.source("contract $Code { bool public constant READY = false; uint256 public version = $a; }")
    part.choose("condition", "!subject.READY()", "subject.version() <= $a")
    part.check("vm.skip($condition); revert();", in_test=True)
    part.member("function test_awake() public {}")


@feature
def failure_without_a_revert(part: Part) -> None:
    """A failed assertion sets a flag, and the test goes on."""
    part.settings["assertions_revert"] = False
    part.source()
    part.check("vm.assertEq(subject.f($x), $y);", in_test=True)
