// Misreports gas and code size, as far too high or far too low. A test that still passes puts no bound on
// them, so it cannot tell the switched build from the real one.
const { createHash } = require("crypto");
const Module = require("module");

const PADDING = "00".repeat(2 ** 16);
const LEAST_GAS = 21_000;
const FAR_TOO_MUCH_GAS = 10n ** 8n;
const hex = (number) => `0x${number.toString(16)}`;
const realCodes = new Map(); // by the short codes that stand in for them
let direction; // "high", "low", or none
let marker;

function code(real) {
  if (!real.includes(marker)) return real;
  const name = createHash("md5").update(real).digest("hex");
  realCodes.set(name, real.slice(2));
  return `0x${name}${direction === "high" ? PADDING : ""}`;
}

function artifact(parsed) {
  const real = parsed?.deployedBytecode;
  if (direction && typeof real === "string") parsed.deployedBytecode = code(real);
  return parsed;
}

// web3 cannot read a price that is too large for a JavaScript number.
function leastGas(gas, price) {
  const fee = gas * price;
  let least = 1n + fee / BigInt(Number.MAX_SAFE_INTEGER);
  if (least >= gas) return 1n; // even the real price is too large
  while (fee % least) least++;
  return least;
}

// The price moves the other way, because balance matchers work out the fee from the two.
function receipt(real) {
  const [gas, price] = [BigInt(real.gasUsed), BigInt(real.effectiveGasPrice)];
  const high = price > FAR_TOO_MUCH_GAS ? price : gas * (price || FAR_TOO_MUCH_GAS);
  const told = direction === "high" ? high : leastGas(gas, price);
  return { ...real, gasUsed: hex(told), cumulativeGasUsed: hex(told), effectiveGasPrice: hex((gas * price) / told) };
}

const block = (real) => ({ ...real, gasUsed: direction === "high" ? real.gasLimit : "0x1" });

// Each gives the result to report in place of the real one.
const RESULTS = {
  eth_getCode: code,
  eth_getTransactionReceipt: receipt,
  eth_getBlockByHash: block,
  eth_getBlockByNumber: block,

  async eth_getTransactionByHash(real, { ask }) {
    const mined = await ask("eth_getTransactionReceipt", real.hash);
    return mined ? { ...real, gasPrice: receipt(mined).effectiveGasPrice } : real;
  },

  // A transaction that the test signs for itself cannot be given its real gas afterwards.
  async eth_estimateGas(_, { ask, params: [{ from }], gasLimit, extraGas }) {
    const isSignedByNode = !from || (await ask("eth_accounts")).includes(from.toLowerCase());
    return hex(direction === "low" && isSignedByNode ? LEAST_GAS : gasLimit + extraGas);
  },
};

exports.install = (switchMarker) => {
  marker = switchMarker;
  const [parse, load] = [JSON.parse, Module._extensions[".json"]];
  JSON.parse = (...given) => artifact(parse(...given));
  Module._extensions[".json"] = (module, file) => {
    load(module, file);
    artifact(module.exports);
  };
};

exports.start = (chosen) => (direction = chosen);
exports.isOn = () => Boolean(direction);

// A test may send code that it has read, say to copy a contract to another address.
exports.withRealCode = (text) => {
  for (const [name, real] of realCodes) text = text.replaceAll(name + PADDING, real).replaceAll(name, real);
  return text;
};

exports.applies = (method) => Boolean(direction) && method in RESULTS;

// A stand-in for EDR's response.
exports.respond = async (method, real, context) => {
  const data = JSON.stringify({ result: await RESULTS[method](real, context) });
  return { data, json: data, traces: [], callTraces: () => [] };
};
