// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Vesting} from "../src/Vesting.sol";

interface Vm {
    function warp(uint256 timestamp) external;
    function expectEmit() external;
}

/// These tests pass and run every line. Run `make demo` to see what they still miss.
contract VestingTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    address constant ALICE = address(0xA11CE);
    uint256 constant START = 1_700_000_000;

    Vesting vesting;

    receive() external payable {}

    function setUp() public {
        vm.warp(START);
        vesting = new Vesting{value: 400 ether}(ALICE, 100 days, 400 days);
    }

    function test_nothingVestsBeforeTheCliff() public {
        vm.warp(START + 99 days);
        require(vesting.vested() == 0);
    }

    function test_releasePaysOnlyWhatIsNew() public {
        vm.warp(START + 150 days);
        vesting.release();
        vm.warp(START + 400 days);
        vm.expectEmit();
        emit Vesting.Released(250 ether);
        vesting.release();
        require(ALICE.balance == 400 ether);
    }

    function test_revokeRefundsWhatHasNotVested() public {
        vm.warp(START + 150 days);
        uint256 before = address(this).balance;
        vesting.revoke();
        require(address(this).balance - before == 250 ether);
        vm.warp(START + 300 days);
        require(vesting.vested() == 150 ether);
    }

    function testFuzz_everythingVestsInTheEnd(uint32 later) public {
        vm.warp(START + 400 days + later);
        require(vesting.vested() == 400 ether);
    }
}
