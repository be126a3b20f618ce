// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Escrow} from "../../contracts/Escrow.sol";

interface Vm {
    function prank(address) external;
    function expectRevert(bytes4) external;
}

contract EscrowTest {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function testFuzz_onlyTheBuyerApproves(address stranger) public {
        if (stranger == address(this)) return;
        Escrow escrow = new Escrow(payable(address(0xBEEF)), 1 hours);
        vm.prank(stranger);
        vm.expectRevert(Escrow.NotBuyer.selector);
        escrow.approve();
    }
}
