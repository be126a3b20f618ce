"""Code in which a mutant seems to make no difference, until side effects and reverts are counted."""

from ..part import Part
from .fuzzing import invariant_suite
from .registry import feature

_CALL = "(bool ok, bytes memory answer) = address(subject).call(abi.encodeCall(subject.run, ($input)));"


@feature
def side_effect_in_a_condition(part: Part) -> None:
    """The condition always has one value, but evaluating it counts."""
    part.choose(
        "condition", "tick() > 0", "tick() >= calls", "calls <= tick()", "++calls > 0", "fill(box) > 0"
    )
    part.source("""
        contract $Code {
            uint256 calls;
            function tick() internal returns (uint256) { return ++calls; }
            function fill(uint256[1] memory box) internal pure returns (uint256) { return box[0] = 1; }
            function run() external returns (uint256) {
                uint256[1] memory box;
                require($condition);
                return calls + box[0];
            }
        }""")
    part.check("require(subject.run() >= 1);")


@feature
def revert_in_a_condition(part: Part) -> None:
    """The condition is true whenever it has a value, but one input makes it revert, as the test expects."""
    part.choose("condition", "x - $a < 200", "list[$a - x] == 0", "half(x) < 200", "$b / (x - 1) < 200")
    part.source("""
        contract $Code {
            uint256[1] list;
            function half(uint256 x) internal pure returns (uint256) { return (x - $a) / 2; }
            function run(uint256 x) external view { require($condition, "too large"); }
        }""")
    part.choose("input", 1)
    part.check(f"subject.run($a);\n{_CALL}\nrequire(!ok && answer.length == 36);")


@feature
def overflow_that_is_caught(part: Part) -> None:
    part.choose("type", "uint8", "int8")
    part.choose("statement", "total = total + x;", "total += x;", "total = x * x;", "total -= x * 2;")
    part.choose("input", 127, 127, 0, 1)
    part.source("""
        contract $Code {
            $type total = 120;
            function run($type x) external returns ($type) { $statement $statement return total; }
        }""")
    part.check(f"{_CALL}\nrequire(ok == ($input < 100) && answer.length > 0);")


@feature
def call_that_is_counted(part: Part) -> None:
    """The check always passes, but the test expects its call."""
    part.source("""
        contract $Code {
            function isOpen() external pure returns (bool) { return true; }
            function run() external view { require(this.isOpen()); }
        }""")
    part.check(
        "vm.expectCall(address(subject), abi.encodeCall(subject.isOpen, ()));\nsubject.run();", in_test=True
    )


@feature
def modifier_with_an_effect(part: Part) -> None:
    part.choose(
        "body", "calls += 1; _;", "_; calls += 1;", "_; require(calls < 2);", "require(calls < 2); _;"
    )
    part.source("""
        contract $Code {
            uint256 public calls;
            modifier guarded() { $body }
            function run(uint256 x) external guarded { calls += x; }
        }""")
    part.choose("input", 2)
    part.check(f"{{ {_CALL} }}\n{_CALL}\nrequire(!ok || subject.calls() > 4);")


@feature
def rare_difference(part: Part) -> None:
    """A long test meets the bound, the revert and the non-zero total only late."""
    part.source("""
        contract $Code {
            uint256 public total;
            function check(uint256 x) internal pure { require(x != 39); }
            function add(uint256 x) external { check(x); if (x >= 37) total += x; }
        }""")
    invariant_suite(
        part,
        """function step() external { try subject.add(++calls) {} catch {} }""",
        """
        function invariant_total() public view { require(handler.calls() < 40 || subject.total() == 115); }
        function invariant_early() public view { require(handler.calls() > 36 || subject.total() == 0); }""",
    )


@feature
def invariant_that_writes(part: Part) -> None:
    """One invariant changes what the other checks. Neither may see the other's writes, or its time."""
    part.source(
        "contract $Code { uint256 public level; function set(uint256 x) external { level = $formula; } }"
    )
    part.choose("change", "subject.set(100); subject.set($x);", "vm.warp(1000);")
    part.choose("check", "subject.level() $matches", "subject.level() $matches || block.timestamp == 1000")
    invariant_suite(
        part,
        "function step() external { subject.set($x); calls++; }",
        """
        function invariant_a() public { $change }
        function invariant_b() public { require(handler.calls() == 0 || $check); }
        function invariant_c() public view { require(handler.calls() <= 40); }""",
    )


@feature
def fuzz_with_its_own_permissions(part: Part) -> None:
    """They replace the project's, and so any that a campaign has added."""
    part.source()
    part.member("""
        $Code permitted = new $Code();
        /// forge-config: default.fs_permissions = [{ access = "read", path = "./src" }]
        function testFuzz_permitted(uint256) public view { require(permitted.f($x) $matches); }""")


@feature
def bound_made_of_constants(part: Part) -> None:
    """Only some of the other constants lie beyond the one input."""
    part.choose("bound", "2 ** 4", "3 * 5", "20 - 4", "1 minutes / 4")
    part.choose("input", 15, 16, 17, 30)
    part.source(
        "contract $Code { function run(uint8 x) external pure returns (bool) { return x >= $bound; } }"
    )
    part.check("require(subject.run($input) == ($input >= $bound));")


@feature
def mutants_that_agree_at_first(part: Part) -> None:
    """They give the same answer on the original's one value, and part once that has changed."""
    part.choose("condition", "level > 0", "level != 0", "level == 1", "1 <= level", "!(level < 1)")
    part.source(
        "contract $Code { uint256 public level; function tick() external { if ($condition) level++; } }"
    )
    part.member("""
        $Code gauge = new $Code();
        /// forge-config: default.fuzz.runs = 1500
        function testFuzz_level(uint256 raw) public {
            gauge.tick();
            if (uint256(keccak256(abi.encode(raw))) % 48 == $a) gauge.tick();
            require(gauge.level() <= 1);
        }""")


@feature
def stipend_before_a_long_test(part: Part) -> None:
    """Only the set-up limits gas. If that silently failed, the test would never reach the source."""
    part.source("""
        contract $Code {
            $function
            receive() external payable { require(msg.value >= $a); }
        }""")
    part.suite("""
        contract ${Code}Paid {
            $Code subject = new $Code();
            bool isPaid;
            function setUp() public { isPaid = payable(subject).send($b); }
            /// forge-config: default.fuzz.runs = 1500
            function testFuzz_paid(uint256) public view { require(!isPaid || subject.f($x) $matches); }
        }""")


@feature
def arithmetic_on_zero_and_one(part: Part) -> None:
    part.choose("type", "uint8", "int8")
    part.choose("symbol", "*", "/", "%", "+")
    part.choose("input", "0, 1", "0, 0", "0, $a", "$a, 1", "$a, 0")
    part.source(
        """
        contract $Code {
            function run($type a, $type b) external pure returns ($type) { return a $symbol b; }
        }"""
    )
    part.twin()
    part.check(f"""
        {_CALL}
        address twin = address(new ${{Code}}Twin());
        (bool usual, bytes memory same) = twin.call(abi.encodeCall(subject.run, ($input)));
        require(ok == usual && keccak256(answer) == keccak256(same));""")
