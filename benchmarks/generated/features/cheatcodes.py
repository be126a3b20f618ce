"""Cheatcodes that set or watch the state of the EVM. A probe or a switch must not disturb them."""

from ..part import Part
from .registry import feature


@feature
def prank(part: Part) -> None:
    part.source("""
        contract $Code {
            modifier onlyOwner() { require(msg.sender == address(0xA11CE), "not the owner"); _; }
            function f(uint256 x) external view onlyOwner returns (uint256) { return $formula; }
        }""")
    part.choose("origin", "", ", address(0xA11CE)", ", address(0xB0B)")
    part.check("vm.prank(address(0xA11CE)$origin); require(subject.f($x) $matches);")
    if part.dice.chance(0.5):
        part.check("vm.expectRevert(); subject.f($x);")


@feature
def deal(part: Part) -> None:
    part.source("""
        contract $Code {
            function f() external view returns (uint256) {
                uint256 x = address(this).balance;
                return $formula;
            }
        }""")
    part.check("vm.deal(address(subject), $x); require(subject.f() $matches);")


@feature
def warp(part: Part) -> None:
    part.choose("clock", "block.timestamp", "block.number")
    part.source("contract $Code { function isOpen() external view returns (bool) { return $clock >= $b; } }")
    part.choose("later", "$b", "100")
    part.check("""
        vm.warp($later); vm.roll($later); require(subject.isOpen());
        vm.warp(1); vm.roll(1); require(!subject.isOpen());""")


@feature
def expect_revert(part: Part) -> None:
    part.source("""
        contract $Code {
            error TooLarge(uint256 excess);
            function f(uint256 x) external pure { if (x > $a) revert TooLarge(x - $a); }
        }""")
    part.choose("error", "", "abi.encodeWithSelector($Code.TooLarge.selector, $b - $a)")
    part.choose("passing", "", "subject.f($a);")
    part.check("$passing vm.expectRevert($error); subject.f($b);")


@feature
def expect_emit(part: Part) -> None:
    part.source("""
        contract $Code {
            event Paid(address indexed to, uint256 amount);
            function pay(uint256 x) external { emit Paid(msg.sender, $formula); }
        }""")
    part.choose("topic", "true", "false")
    part.choose("data", "true", "false")
    part.check("""
        vm.expectEmit($topic, false, false, $data);
        emit $Code.Paid(address(this), $y);
        subject.pay($x);""")


@feature
def record_logs(part: Part) -> None:
    part.source("""
        contract $Code {
            event Noted(uint256 amount);
            function note(uint256 x) external { if (x != 0) emit Noted($formula); }
        }""")
    part.choose("assertion", "logs.length == 1", "abi.decode(logs[0].data, (uint256)) $matches")
    part.check("""
        vm.recordLogs(); subject.note(0); subject.note($x);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        require($assertion);""")


@feature
def cheatcode_by_low_level_call(part: Part) -> None:
    """No declaration tells that the test reads events."""
    part.source("""
        contract $Code {
            event Noted(uint256 amount);
            function note(uint256 x) external { emit Noted($formula); }
        }""")
    part.check("""
        address cheats = address(uint160(uint256(keccak256("hevm cheat code"))));
        (bool ok,) = cheats.call(abi.encodeWithSignature(string.concat("expect", "Emit()")));
        emit $Code.Noted($y);
        subject.note($x);
        require(ok);""")


@feature
def expect_call(part: Part) -> None:
    part.source("""
        interface Sink { function take(uint256) external; }
        contract $Code { function send(Sink to, uint256 x) external { to.take($formula); } }""")
    part.helper("contract OpenSink is Sink { function take(uint256) external {} }")
    part.choose("call", "abi.encodeCall(Sink.take, ($y))", "abi.encodePacked(Sink.take.selector)")
    part.choose("count", "", ", 1")
    part.check(
        "Sink to = new OpenSink(); vm.expectCall(address(to), $call$count); subject.send(to, $x);",
        in_test=True,
    )


@feature
def mock_call(part: Part) -> None:
    """The mock hides `price` from one check."""
    part.source("""
        contract $Code {
            function price() external pure returns (uint256) { return $b; }
            function quote() external view returns (uint256) { uint256 x = this.price(); return $formula; }
        }""")
    part.check("""
        vm.mockCall(address(subject), abi.encodeCall(subject.price, ()), abi.encode($x));
        require(subject.quote() $matches);""")
    if part.dice.chance(0.4):
        part.check("require(subject.price() >= $b);")


@feature
def etch(part: Part) -> None:
    part.source()
    part.choose(
        "code", "address(subject).code", "type($Code).runtimeCode", 'vm.getDeployedCode("$Code.sol:$Code")'
    )
    part.check("vm.etch(address(0xE7C4), $code); require($Code(address(0xE7C4)).f($x) $matches);")


@feature
def store_and_load(part: Part) -> None:
    part.source(
        "contract $Code { uint256 x; uint256 result; function run() external { result = $formula; } }"
    )
    part.check("""
        vm.store(address(subject), 0, bytes32(uint256($x)));
        subject.run();
        require(uint256(vm.load(address(subject), bytes32(uint256(1)))) $matches);""")


@feature
def record_accesses(part: Part) -> None:
    """This is how forge-std finds a slot. A switch that read storage would be counted."""
    part.source(
        "contract $Code { uint256 total; function add(uint256 x) external { if (x > 1) total += x; } }"
    )
    part.check("""
        vm.record(); subject.add($x);
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(address(subject));
        require(writes.length == 1 && reads.length <= 2);""")


@feature
def snapshot_state(part: Part) -> None:
    """The only call that matters is rolled back."""
    part.source(
        "contract $Code { uint256 public last; function set(uint256 x) external { last = $formula; } }"
    )
    part.check(
        """
        uint256 id = vm.snapshotState();
        subject.set($x);
        uint256 seen = subject.last();
        vm.revertToState(id);
        require(seen $matches && subject.last() == 0);""",
        in_test=True,
    )


@feature
def safe_memory(part: Part) -> None:
    """The test forbids writes to memory, which a switch or a probe might make."""
    part.source(
        "library $Code { function f(uint256 x) internal pure returns (uint256) { return $formula; } }"
    )
    part.member("""
        function test_safeMemory() public {
            vm.expectSafeMemory(0x80, 0xe0);
            require($Code.f($x) $matches);
        }""")
