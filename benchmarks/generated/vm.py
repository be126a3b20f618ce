"""The cheatcodes that a project uses, in place of forge-std, which would take most of each compile."""

import re

_DECLARATIONS = """
struct Gas { uint64 limit; uint64 used; uint64 memoryUsed; int64 refunded; uint64 remaining; }
struct Log { bytes32[] topics; bytes data; address emitter; }
function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
function assertEq(uint256, uint256) external pure;
function assume(bool) external pure;
function deal(address, uint256) external;
function deployCode(string calldata) external returns (address);
function envOr(string calldata, uint256) external view returns (uint256);
function envUint(string calldata) external view returns (uint256);
function etch(address, bytes calldata) external;
function exists(string calldata) external view returns (bool);
function expectCall(address, bytes calldata) external;
function expectCall(address, bytes calldata, uint64) external;
function expectEmit(bool, bool, bool, bool) external;
function expectRevert() external;
function expectRevert(bytes calldata) external;
function expectSafeMemory(uint64, uint64) external;
function ffi(string[] calldata) external returns (bytes memory);
function getCode(string calldata) external view returns (bytes memory);
function getDeployedCode(string calldata) external view returns (bytes memory);
function getRecordedLogs() external returns (Log[] memory);
function lastCallGas() external view returns (Gas memory);
function load(address, bytes32) external view returns (bytes32);
function mockCall(address, bytes calldata, bytes calldata) external;
function parseJsonBytes(string calldata, string calldata) external pure returns (bytes memory);
function parseUint(string calldata) external pure returns (uint256);
function prank(address) external;
function prank(address, address) external;
function readFile(string calldata) external view returns (string memory);
function record() external;
function recordLogs() external;
function removeFile(string calldata) external;
function revertToState(uint256) external returns (bool);
function roll(uint256) external;
function setEnv(string calldata, string calldata) external;
function skip(bool) external;
function snapshotGasLastCall(string calldata) external returns (uint256);
function snapshotState() external returns (uint256);
function snapshotValue(string calldata, uint256) external;
function startSnapshotGas(string calldata) external;
function stopSnapshotGas() external returns (uint256);
function store(address, bytes32, bytes32) external;
function toString(uint256) external pure returns (string memory);
function warp(uint256) external;
function writeFile(string calldata, string calldata) external;
"""


def interface(code: str) -> str:
    used = set(re.findall(r"\bvm\.(\w+)", code))
    lines = _DECLARATIONS.strip().splitlines()
    kept = (line for line in lines if line.startswith("struct") or re.split(r"\W", line)[1] in used)
    members = "".join(f"    {line}\n" for line in kept)
    return f"interface Vm {{\n{members}}}\nVm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);"
