// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Holds a payment until the buyer approves it, or takes it back after the deadline.
contract Escrow {
    error NotBuyer();
    error TooEarly();

    event Approved(uint256 amount);

    address public immutable buyer = msg.sender;
    address payable public immutable seller;
    uint256 public immutable deadline;

    modifier onlyBuyer() {
        if (msg.sender != buyer) revert NotBuyer();
        _;
    }

    constructor(address payable to, uint256 period) payable {
        seller = to;
        deadline = block.timestamp + period;
    }

    function approve() external onlyBuyer {
        emit Approved(address(this).balance);
        seller.transfer(address(this).balance);
    }

    function refund() external onlyBuyer {
        if (block.timestamp < deadline) revert TooEarly();
        payable(buyer).transfer(address(this).balance);
    }
}
