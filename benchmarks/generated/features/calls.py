"""Calls whose target the text does not name."""

from ..part import Part
from .registry import feature


@feature
def proxy(part: Part) -> None:
    part.source("""
        contract $Code { uint256 public last; function set(uint256 x) external { last = $formula; } }
        contract ${Code}Front {
            address immutable target = address(new $Code());
            fallback(bytes calldata data) external returns (bytes memory) {
                (bool ok, bytes memory answer) = target.delegatecall(data);
                require(ok);
                return answer;
            }
        }""")
    part.check(
        "subject.set($x); require(subject.last() $matches);", deployment="$Code(address(new ${Code}Front()))"
    )


@feature
def minimal_clone(part: Part) -> None:
    part.source()
    part.helper("""
        function cloneOf(address target) returns (address clone) {
            // The creation code of ERC-1167.
            bytes memory code = abi.encodePacked(
                hex"3d602d80600a3d3981f3363d3d373d3d3d363d73", target, hex"5af43d82803e903d91602b57fd5bf3"
            );
            assembly { clone := create(0, add(code, 32), mload(code)) }
        }""")
    part.check("require(subject.f($x) $matches);", deployment="$Code(cloneOf(address(new $Code())))")


@feature
def upgrade(part: Part) -> None:
    part.source("""
        contract $Code { function f(uint256 x) public pure virtual returns (uint256) { return $formula; } }
        contract ${Code}V2 is $Code {
            function f(uint256 x) public pure override returns (uint256) { return super.f(x) + 1; }
        }""")
    part.helper("""
        contract Upgradeable {
            address target = address(new $Code());
            function upgradeTo(address next) external { target = next; }
            fallback() external {
                assembly {
                    calldatacopy(0, 0, calldatasize())
                    let ok := delegatecall(gas(), sload(0), 0, calldatasize(), 0, 0)
                    returndatacopy(0, 0, returndatasize())
                    if iszero(ok) { revert(0, returndatasize()) }
                    return(0, returndatasize())
                }
            }
        }""")
    part.choose("assertion", "subject.f($x) > old", "subject.f($x) - 1 $matches")
    part.check(
        """
        uint256 old = subject.f($x);
        Upgradeable(address(subject)).upgradeTo(address(new ${Code}V2()));
        require($assertion);""",
        deployment="$Code(address(new Upgradeable()))",
    )


@feature
def linked_library(part: Part) -> None:
    part.source("""
        library ${Code}Math { $function }
        contract $Code {
            function g(uint256 x) external pure returns (uint256) { return ${Code}Math.f(x); }
        }""")
    part.choose("call", "subject.g($x)", "${Code}Math.f($x)")
    part.check("require($call $matches);", deployment="new $Code()")


@feature
def callback(part: Part) -> None:
    """The borrower enters again, and swallows the revert."""
    part.source("""
        contract $Code {
            bool locked;
            function lend(function() external borrower) external {
                require(!locked);
                locked = true;
                borrower();
                locked = false;
            }
        }""")
    part.helper("""
        contract Borrower {
            bool public entered;
            function idle() external { entered = true; }
            function again() external { try $Code(msg.sender).lend(this.idle) {} catch {} }
        }""")
    part.choose("then", "", "subject.lend(borrower.idle);")
    part.check("""
        Borrower borrower = new Borrower();
        subject.lend(borrower.again);
        require(!borrower.entered());
        $then""")


@feature
def answer_in_a_revert(part: Part) -> None:
    """As in a quoter, the code runs only in a frame that reverts."""
    part.source(
        """
        contract $Code {
            error Quote(uint256);
            function quote(uint256 x) external pure { revert Quote($formula); }
        }"""
    )
    part.check("""
        (, bytes memory answer) = address(subject).staticcall(abi.encodeCall(subject.quote, ($x)));
        uint256 quoted;
        assembly { quoted := mload(add(answer, 36)) }
        require(answer.length == 36 && quoted $matches);""")


@feature
def return_buffer(part: Part) -> None:
    """The source reads an earlier call's answer, which a probe that calls out would replace."""
    part.source("""
        contract $Code {
            function size(address other) external view returns (uint256 r) {
                other.staticcall("");
                uint256 x;
                assembly { x := returndatasize() }
                if (x != 0) r = $formula;
            }
        }""")
    part.helper("contract Talker { fallback() external { assembly { return(0, $x) } } }")
    part.check("uint256 r = subject.size(address(new Talker())); require(r == 0 || r $matches);")
