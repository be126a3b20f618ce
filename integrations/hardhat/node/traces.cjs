// Reads EDR's traces for calls that ran out of gas and deployments that failed, even if their callers went on.
const CREATE = 4; // EDR's CallKind
const OUT_OF_GAS = 0; // EDR's ExceptionalHalt
exports.ALL = 2; // EDR's IncludeTraces

// The answer that is safe when there is no trace to read.
const UNKNOWN = { shortOfGas: true, failedToDeploy: true };

// EDR does not say why a deployment failed. One that gives no error may have run out of gas.
const isHaltedDeployment = (call) => call.kind === CREATE && !call.outputs.length;

exports.inCalls = (traces) => {
  if (!traces.length) return UNKNOWN;
  const callsIn = (trace) => (trace.children ? [trace, ...trace.children.flatMap(callsIn)] : []); // or it is an event
  const failures = traces.flatMap(callsIn).filter((call) => !call.success);
  return {
    shortOfGas: failures.some((call) => /OutOfGas|OOG/.test(call.outputs) || isHaltedDeployment(call)),
    failedToDeploy: failures.some((call) => call.kind === CREATE),
  };
};

// Up to EDR 0.12, a trace is a flat list: a message as a call starts, its steps, and then its result.
function inMessages(traces) {
  if (!traces.length) return UNKNOWN;
  const found = { shortOfGas: false, failedToDeploy: false };
  const running = [];
  for (const item of traces.flatMap((raw) => (typeof raw.trace === "function" ? raw.trace() : raw.trace))) {
    if ("caller" in item) running.push(item);
    if (!item.executionResult) continue;
    const { result } = item.executionResult;
    const isDeployment = !running.pop().to;
    found.shortOfGas ||= !("output" in result) && result.reason === OUT_OF_GAS;
    found.failedToDeploy ||= isDeployment && !("logs" in result);
  }
  return found;
}

exports.inResponse = (response) =>
  response.callTraces ? exports.inCalls(response.callTraces()) : inMessages(response.traces ?? []);
