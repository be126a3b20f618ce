"""Tests that depend on gas, of which a switch or a probe uses more than the real code."""

from ..part import Part
from .registry import feature


def _choose_payment(part: Part) -> None:
    """`${Code}Payer.pay` sends ether with only the stipend of 2,300 gas."""
    part.choose(
        "payment",
        "ok = to.send(amount);",
        "try this.transferTo(to, amount) { ok = true; } catch {}",
        "assembly { ok := call(0, to, amount, 0, 0, 0, 0) }",
    )
    part.helper("""
        contract ${Code}Payer {
            function transferTo(address payable to, uint256 amount) external { to.transfer(amount); }
            function pay(address payable to, uint256 amount) external returns (bool ok) {
                vm.deal(address(this), amount);
                $payment
            }
        }""")


@feature
def stipend_accepted(part: Part) -> None:
    part.choose(
        "body", "require(msg.value >= $a);", "require(msg.value >= least);", "emit Got(msg.value * $a);"
    )
    part.source("contract $Code { event Got(uint256); uint256 least; receive() external payable { $body } }")
    _choose_payment(part)
    part.check("require(new ${Code}Payer().pay(payable(subject), $b));")


@feature
def stipend_refused(part: Part) -> None:
    """The payment fails by a check, or for want of gas. Extra gas makes it fail whatever the mutant does."""
    part.choose(
        "body",
        "require(msg.value > $b);",
        "require(msg.value == total);",
        "if (msg.value > 1) total += msg.value;",
    )
    part.source("contract $Code { uint256 total; receive() external payable { $body } }")
    _choose_payment(part)
    part.check("require(!new ${Code}Payer().pay(payable(subject), $a));")


@feature
def stipend_in_the_source(part: Part) -> None:
    part.source("""
        contract ${Code}Wallet { receive() external payable { require(msg.value < $b); } }
        contract $Code {
            uint256 public owed;
            function pay(address payable to) external payable { if (!to.send(msg.value)) owed = msg.value; }
        }""")
    part.choose("amount", "$a", "$b", "10")
    part.check("""
        vm.deal(address(this), 1 ether);
        subject.pay{value: $amount}(payable(new ${Code}Wallet()));
        require((subject.owed() == 0) == ($amount < $b));""")


def _choose_limited_call(part: Part) -> None:
    """`$call` sends `data` to the subject with `$limit` gas, and sets `ok`."""
    part.choose(
        "call",
        "(bool ok,) = address(subject).staticcall{gas: $limit}(data);",
        "bool ok; assembly { ok := staticcall($limit, subject, add(data, 32), mload(data), 0, 0) }",
    )


@feature
def enough_gas(part: Part) -> None:
    part.source()
    part.choose("limit", 1200, 1500, 2500, 10000)
    _choose_limited_call(part)
    part.check("""
        bytes memory data = abi.encodeCall(subject.f, ($x));
        $call
        require(ok);""")


@feature
def too_little_gas(part: Part) -> None:
    """A mutant that shortens the loop lets the call succeed, but only on a build with no extra cost."""
    part.source("""
        contract $Code {
            function sum(uint256 n) external pure returns (uint256 s) {
                for (uint256 i; i < n; i += 1) s += i;
            }
        }""")
    part.choose("limit", 900, 1200, 2000)
    _choose_limited_call(part)
    part.check("""
        bytes memory data = abi.encodeCall(subject.sum, (90));
        $call
        require(!ok);""")


@feature
def gas_limit_in_the_source(part: Part) -> None:
    """The caller swallows the failure, so a probe that runs out of gas hides the callee's reach."""
    part.choose("limit", 1500, 2500, 5000)
    part.source("""
        contract $Code {
            $function
            function tryIt(uint256 x) external view returns (uint256 r) {
                try this.f{gas: $limit}(x) returns (uint256 value) { r = value; } catch {}
            }
        }""")
    part.check("uint256 r = subject.tryIt($x); require(r == 0 || r $matches);")


def _choose_bound(part: Part) -> None:
    """`$bound` holds `used` against the `usual` gas of the twin."""
    part.choose("slack", 30, 100, 400, 3000)
    part.choose("bound", "used <= usual + $slack", "used + $slack >= usual")


@feature
def gas_left(part: Part) -> None:
    part.source()
    part.twin()
    _choose_bound(part)
    part.choose("read", "left = gasleft();", "assembly { left := gas() }")
    part.helper("""
        function gasNow() view returns (uint256 left) { $read }
        function gasOf($Code code) view returns (uint256 used) {
            code.f($x); // warms the account
            used = gasNow();
            code.f($x);
            used -= gasNow();
        }""")
    part.check("""
        uint256 usual = gasOf($Code(address(new ${Code}Twin())));
        uint256 used = gasOf(subject);
        require($bound);""")


@feature
def gas_of_one_contract(part: Part) -> None:
    """The test measures one of two contracts. The other has set the slot that the first one writes."""
    part.source("""
        contract $Code {
            uint256 total;
            function add(uint256 x) external { total += $formula; }
            function spare(uint256 x) external pure returns (uint256) { return x * $a; }
        }
        contract ${Code}Starter {
            function start($Code code, uint256 x) external { if (x > 1) code.add(x); }
            $function
        }""")
    part.settings["isolate"] = False
    part.choose("limit", 20_000, 1_000_000)
    part.suite("""
        contract ${Code}Suite {
            $Code code = new $Code();
            ${Code}Starter starter = new ${Code}Starter();
            function setUp() public { starter.start(code, $x); }
            function test_gas() public {
                uint256 before = gasleft();
                code.add($x);
                require(before - gasleft() < $limit);
            }
        }""")


@feature
def gas_left_in_the_source(part: Part) -> None:
    part.source("""
        contract $Code {
            function f(uint256 x) external view returns (uint256 r, bool isCheap) {
                uint256 start = gasleft();
                r = $formula;
                isCheap = start < gasleft() + 500;
            }
        }""")
    part.check("(uint256 r, bool isCheap) = subject.f($x); require(!isCheap || r $matches);")


@feature
def gas_cheatcodes(part: Part) -> None:
    part.source()
    part.twin()
    _choose_bound(part)
    part.choose(
        "measure",
        "code.f($x); return vm.snapshotGasLastCall(name);",
        "code.f($x); return vm.lastCallGas().used;",
    )
    part.helper("""
        function measured($Code code, string memory name) returns (uint256) {
            code.f($x); // warms the account
            $measure
        }""")
    part.check(
        """
        uint256 usual = measured($Code(address(new ${Code}Twin())), "twin");
        uint256 used = measured(subject, "subject");
        require($bound);""",
        in_test=True,
    )


@feature
def gas_of_a_section(part: Part) -> None:
    part.source()
    part.choose("bound", "> 200", "< 30000")
    part.check(
        'vm.startSnapshotGas("section"); subject.f($x); require(vm.stopSnapshotGas() $bound);', in_test=True
    )


@feature
def gas_snapshot_check(part: Part) -> None:
    """Every test passes, and forge still fails if a figure differs from the one in `snapshots/`."""
    part.settings["gas_snapshot_check"] = True
    part.source()
    part.choose(
        "snapshot", 'subject.f($x); vm.snapshotGasLastCall("f");', 'vm.snapshotValue("f", subject.f($x));'
    )
    part.check("$snapshot", in_test=True)


@feature
def endless_loop(part: Part) -> None:
    part.settings["gas_limit"] = 30_000_000
    part.choose("step", "x -= 1;", "x /= 2;", "unchecked { --x; }")
    part.source("""
        contract $Code {
            function drain(uint256 x) external pure returns (uint256) { while (x > 0) { $step } return x; }
        }""")
    part.choose("assertion", "== 0", "< $x")
    part.check("require(subject.drain($x) $assertion);")
