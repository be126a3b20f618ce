// Watches what tests send to the in-process network, at the layer that both Hardhat versions share.
const { createRequire } = require("module");
const distortion = require("./distortion.cjs");
const surroundings = require("./surroundings.cjs");
const traces = require("./traces.cjs");

const GAS_PER_DEPLOYED_BYTE = 250;
const WITH_A_CALL = ["eth_sendTransaction", "eth_call", "eth_estimateGas"];
const EXECUTING = ["eth_sendTransaction", "eth_sendRawTransaction", "eth_call"];
const CARRYING_CODE = [...WITH_A_CALL, "eth_sendRawTransaction", "hardhat_setCode"];
const LONG_HEX = /[0-9a-f]{128,}/g;
// How EDR words it when the server behind a fork fails.
const SERVER_FAILURE = /error sending request|HTTP (status|error)|instantiate forked|Failed to get (account|storage)/i;
let run;
let seen;
let estimates; // the real ones, by call
let probePattern;

function start({ earlierPositions = [], isTraced = false, isProbing = false, distort }) {
  run = { staleCodes: earlierPositions.map((digits) => `7f${digits}`), isTraced, isProbing };
  estimates = new Map();
  distortion.start(distort);
  seen = {
    notes: {}, // how often each was made
    sentCode: new Set(),
    deployments: 0,
    usesSnapshots: false,
    shortOfGas: false,
    failedToDeploy: false,
    isStale: false,
  };
  return seen;
}

// Returns whether the text of a log is one of the switch's notes.
function countNote(notes, text) {
  if (!probePattern.test(text)) return false;
  const note = Number(text.slice(-13));
  notes[note] = (notes[note] ?? 0) + 1;
  return true;
}

function notesIn(logs) {
  const notes = {};
  for (const text of logs) countNote(notes, text);
  return notes;
}

const edrOf = (fromProject) => createRequire(fromProject.resolve("hardhat"))("@nomicfoundation/edr");
const keyOf = (call) => [call.to, call.data ?? call.input ?? "0x"].join().toLowerCase();

function bodyOf(response) {
  const body = response.data ?? response.json;
  return typeof body === "string" ? JSON.parse(body) : body;
}

// `usualGas` is what a transaction gets if the test sets no limit.
function install(fromProject, options, gasLimit, usualGas = gasLimit) {
  start({});
  probePattern = new RegExp(`^${options.probeBase.slice(0, -13)}\\d{13}$`);
  const log = console.log;
  console.log = (...words) => {
    if (!countNote(seen.notes, String(words[0]))) log(...words);
  };
  if (options.switched) distortion.install(options.marker);

  const { EdrContext, Provider } = edrOf(fromProject);
  let forks = false;
  function noteFork(url) {
    forks ||= Boolean(url);
    if (url) surroundings.noteNetwork();
  }
  const create = EdrContext.prototype.createProvider;
  EdrContext.prototype.createProvider = async function (chain, config, ...rest) {
    const url = (config.fork ?? config.network)?.url;
    noteFork(url);
    if (options.switched) config.observability = { ...config.observability, includeCallTraces: traces.ALL };
    return create.call(this, chain, config, ...rest).catch((error) => {
      if (url) surroundings.noteOutage();
      throw error;
    });
  };

  const handle = Provider.prototype.handleRequest;
  Provider.prototype.handleRequest = async function (text) {
    const request = JSON.parse(distortion.withRealCode(text));
    const send = (changed) => handle.call(this, JSON.stringify(changed));
    noteRequest(request, text, options.observes);
    if (request.method === "hardhat_reset") noteFork(request.params?.[0]?.forking?.jsonRpcUrl);
    const response = await (options.switched ? onSwitched(request, send, gasLimit, usualGas) : handle.call(this, text));
    const error = forks && bodyOf(response).error;
    // A revert has data, and its message is the project's own.
    if (error && !error.data?.data && SERVER_FAILURE.test(error.message)) surroundings.noteOutage();
    return response;
  };
}

function noteRequest({ method, params }, text, keepsCode) {
  seen.usesSnapshots ||= method === "evm_snapshot";
  seen.deployments += method === "eth_sendTransaction" && !params[0].to;
  seen.isStale ||= run.staleCodes.some((code) => text.includes(code));
  if (keepsCode && CARRYING_CODE.includes(method)) text.match(LONG_HEX)?.forEach((code) => seen.sentCode.add(code));
}

async function onSwitched(request, send, gasLimit, usualGas) {
  const { method, params } = request;
  const call = WITH_A_CALL.includes(method) ? params[0] : undefined;
  const isEstimate = method === "eth_estimateGas";
  let isTraced = run.isTraced;
  let extraGas = 0;
  if (call) {
    const estimate = estimates.get(keyOf(call));
    if (distortion.isOn() && estimate && !isEstimate && call.gas) call.gas = estimate;
    // Under a limit of the test's own, an inner call can run out of gas while the transaction succeeds.
    isTraced ||= !estimate && Number(call.gas) < Math.min(gasLimit, usualGas);
    // The block's limit is lifted so that larger contracts can be deployed. All else keeps the real one.
    extraGas = call.to ? 0 : Math.ceil((GAS_PER_DEPLOYED_BYTE * (call.data ?? call.input ?? "").length) / 2);
    call.gas = `0x${(Math.min(Number(call.gas ?? gasLimit), gasLimit) + extraGas).toString(16)}`;
  }
  // An estimate prints no probes, and its search runs out of gas on purpose. The same call shows what it runs.
  if (isEstimate && (isTraced || run.isProbing)) {
    const response = await send({ ...request, method: "eth_call", params: [call, params[1] ?? "pending"] });
    if (isTraced) noteTrace(response);
  }
  const response = await send(request);
  if (isTraced && EXECUTING.includes(method)) noteTrace(response);
  if (!(call || EXECUTING.includes(method) || distortion.applies(method))) return response;
  const { result, error } = bodyOf(response);
  seen.shortOfGas ||= /out of gas|OutOfGas|exceeds allowance|requires at least/i.test(JSON.stringify(error ?? ""));
  if (isEstimate && result) estimates.set(keyOf(call), Math.max(Number(result), estimates.get(keyOf(call)) ?? 0));
  if (!result || !distortion.applies(method)) return response;
  const ask = async (method, ...params) => bodyOf(await send({ method, params })).result;
  return distortion.respond(method, result, { ask, params, gasLimit, extraGas });
}

function noteTrace(response) {
  const { shortOfGas, failedToDeploy } = traces.inResponse(response);
  seen.shortOfGas ||= shortOfGas;
  seen.failedToDeploy ||= failedToDeploy;
}

module.exports = { install, start, notesIn, edrOf, SERVER_FAILURE };
