// Watches what tests send to the in-process network, at the layer that both Hardhat versions share.
const { createRequire } = require("module");

const GAS_PER_DEPLOYED_BYTE = 250;
const EXECUTING = ["eth_sendTransaction", "eth_call", "eth_estimateGas"];
let seen;
let staleCodes;
let probePattern;

function start(earlierPositions) {
  staleCodes = earlierPositions.map((digits) => `7f${digits}`);
  seen = { probes: new Set(), deployments: 0, usesSnapshots: false, shortOfGas: false, isStale: false };
  return seen;
}

function noteLog(text) {
  const isProbe = probePattern.test(text);
  if (isProbe) seen.probes.add(Number(text.slice(-9)));
  return isProbe;
}

function install(fromProject, options, gasLimit) {
  start([]);
  probePattern = new RegExp(`^${options.probeBase.slice(0, -9)}\\d{9}$`);
  const log = console.log;
  console.log = (...words) => void (noteLog(String(words[0])) || log(...words));

  const { Provider } = createRequire(fromProject.resolve("hardhat"))("@nomicfoundation/edr");
  const handle = Provider.prototype.handleRequest;
  Provider.prototype.handleRequest = async function (text) {
    const request = JSON.parse(text);
    const call = EXECUTING.includes(request.method) ? request.params[0] : undefined;
    seen.usesSnapshots ||= request.method === "evm_snapshot";
    seen.deployments += request.method === "eth_sendTransaction" && !call.to;
    seen.isStale ||= staleCodes.some((code) => text.includes(code));
    if (!options.switched) return handle.call(this, text);
    if (call) {
      // The block's limit is lifted so that larger contracts can be deployed. All else keeps the real one.
      const extra = call.to ? 0 : (GAS_PER_DEPLOYED_BYTE * (call.data ?? call.input ?? "").length) / 2;
      call.gas = `0x${(Math.min(Number(call.gas ?? gasLimit), gasLimit) + Math.ceil(extra)).toString(16)}`;
    }
    const response = await handle.call(this, JSON.stringify(request));
    seen.shortOfGas ||= Boolean(call) && /out of gas|OutOfGas|exceeds allowance/i.test(errorText(response.data));
    return response;
  };
}

function errorText(data) {
  return typeof data === "string" ? (data.includes('"error"') ? data : "") : (data.error?.message ?? "");
}

// node:test reports its end only when Node has nothing left to do, and our channel counts as something.
async function whileIdleCanEnd(work) {
  const sockets = process._getActiveHandles().filter((handle) => handle.readable && handle.unref);
  sockets.forEach((socket) => socket.unref());
  try {
    await work();
  } finally {
    sockets.forEach((socket) => socket.ref());
  }
}

module.exports = { install, start, noteLog, whileIdleCanEnd };
