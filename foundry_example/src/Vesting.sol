// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Schedule} from "./Schedule.sol";

/// Holds ether for a beneficiary. The grantor can take back what has not vested yet.
contract Vesting {
    event Released(uint256 amount);

    address public immutable grantor = msg.sender;
    address public immutable beneficiary;
    Schedule public schedule;
    uint256 public total = msg.value;
    uint256 public released;
    bool public revoked;

    modifier onlyGrantor() {
        require(msg.sender == grantor, "not the grantor");
        _;
    }

    constructor(address to, uint256 cliff, uint256 duration) payable {
        beneficiary = to;
        schedule = Schedule(block.timestamp, cliff, duration);
    }

    function vested() public view returns (uint256) {
        return revoked ? total : schedule.vestedPart(total, block.timestamp);
    }

    function release() external {
        uint256 amount = vested() - released;
        released += amount;
        emit Released(amount);
        pay(beneficiary, amount);
    }

    function revoke() external onlyGrantor {
        uint256 refund = total - vested();
        total -= refund;
        revoked = true;
        pay(grantor, refund);
    }

    function pay(address to, uint256 amount) private {
        (bool ok,) = to.call{value: amount}("");
        require(ok, "payment failed");
    }
}
