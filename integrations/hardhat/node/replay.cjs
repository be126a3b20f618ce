// Turns a fuzz test into a unit test of one input, with no compiler. EDR itself keeps only the seed of a
// failure, from which other bytecode draws other inputs.
//
// The suite is deployed behind a proxy. That passes on every call, but swaps one for the failing input.
const TEST = { name: "test_switch", selector: 0xb55e4303n };
const CHEATCODES = 0x7109709ecfa91a80626ff3989d68f67f5b1dd12dn;
const ETCH = 0xb4d6c782n; // etch(address,bytes)
const SUITE = 0x756e6465727374756479n; // an address for the suite's own code

// Code is hex, written as in Yul. Every number is a PUSH32, so no length depends on a value.
const push = (value) => (typeof value === "string" ? value : `7f${BigInt(value).toString(16).padStart(64, "0")}`);
const op = (code) => (...operands) => operands.reverse().map(push).join("") + code;
const [add, mul, eq, shr, pop, mstore, jumpi] = ["01", "02", "14", "1c", "50", "52", "57"].map(op);
const [calldataload, calldatacopy, codecopy, returndatacopy] = ["35", "37", "39", "3e"].map(op);
const [call, delegatecall, return_, revert] = ["f1", "f4", "f3", "fd"].map(op);
const [calldatasize, returndatasize, gas, jumpdest] = ["36", "3d", "5a", "5b"];
const bytes = (code) => code.length / 2;

// For code that has to know its own length.
const sized = (make) => make(bytes(make(0)));

function proxy(input) {
  const isReplay = eq(shr(224, calldataload(0)), TEST.selector);
  const size = add(calldatasize, mul(isReplay, bytes(input) - 4));
  const succeed = jumpdest + returndatacopy(0, 0, returndatasize) + return_(0, returndatasize);
  const code = (end) =>
    calldatacopy(0, 0, calldatasize) +
    codecopy(0, end, mul(isReplay, bytes(input))) +
    jumpi(Math.max(0, end - bytes(succeed)), delegatecall(gas, SUITE, 0, size, 0, 0)) +
    returndatacopy(0, 0, returndatasize) +
    revert(0, returndatasize) +
    succeed;
  return sized(code) + input;
}

// Gives SUITE the code that is in memory from 0x64 on.
const etch = (size) =>
  mstore(0, ETCH << 224n) +
  mstore(4, SUITE) +
  mstore(0x24, 0x40) +
  mstore(0x44, size) +
  pop(call(gas, CHEATCODES, 0, 0, add(size, 0x84), 0, 0));

// The suite's constructor runs by delegatecall, so it has its usual address and fills the proxy's storage.
exports.replaying = ({ abi, bytecode, linkReferences, ...rest }, input) => {
  const [runtime, creation] = [proxy(input), bytecode.replace(/^0x/, "")];
  const deployer = (end) =>
    codecopy(0x64, end + bytes(runtime), bytes(creation)) +
    etch(bytes(creation)) +
    pop(delegatecall(gas, SUITE, 0, 0, 0, 0)) +
    returndatacopy(0x64, 0, returndatasize) +
    etch(returndatasize) +
    codecopy(0, end, bytes(runtime)) +
    return_(0, bytes(runtime));
  const prefix = sized(deployer) + runtime;
  const moved = structuredClone(linkReferences ?? {});
  for (const place of Object.values(moved).flatMap(Object.values).flat()) place.start += bytes(prefix);
  const test = { type: "function", name: TEST.name, inputs: [], outputs: [], stateMutability: "nonpayable" };
  const members = [...JSON.parse(abi).filter(({ name }) => name !== TEST.name), test];
  return { ...rest, abi: JSON.stringify(members), bytecode: `0x${prefix}${creation}`, linkReferences: moved };
};

exports.TEST_NAME = TEST.name;
