// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Nothing vests before the cliff; from then on, vesting is linear from the start.
struct Schedule {
    uint256 start;
    uint256 cliff;
    uint256 duration;
}

using {vestedPart} for Schedule global;

function vestedPart(Schedule memory schedule, uint256 total, uint256 time) pure returns (uint256) {
    uint256 elapsed = time - schedule.start;
    if (elapsed < schedule.cliff) return 0;
    return elapsed < schedule.duration ? total * elapsed / schedule.duration : total;
}
