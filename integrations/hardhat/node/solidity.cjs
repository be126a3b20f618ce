// Runs Hardhat 3's Solidity tests through its own task, and changes what that asks of EDR.
const fs = require("fs");
const path = require("path");
const replay = require("./replay.cjs");
const traces = require("./traces.cjs");
const watch = require("./watch.cjs");

const BEFORE_THE_TESTS = ["constructor()", "setUp()"]; // EDR reports one of these alone, if it fails or skips
const MUCH_GAS = 2n ** 28n;

const typeOf = ({ type, components }) => (components ? `(${components.map(typeOf)})${type.slice(5)}` : type);
const functionsOf = ({ abi }) => JSON.parse(abi).filter(({ type }) => type === "function");
const signatureOf = ({ name, inputs }) => `${name}(${inputs.map(typeOf)})`;
const nameOf = (signature) => signature.split("(")[0];
const fileOf = (id) => id.source.replace(/^project\//, "");
const isSame = (one, other) => one.source === other.source && one.name === other.name;

// `tests` are [file, suite, signature]. With no suite, one stands for all the tests of its file.
exports.runSolidity = async (fromProject, task, grep, { tests, counterexample, reseed, isTraced, isProbing }) => {
  const failures = path.resolve("understudy-failures");
  const saved = counterexample ? JSON.parse(counterexample) : {};
  const wanted = []; // by suite
  const { prototype } = watch.edrOf(fromProject).EdrContext;
  const run = prototype.runSolidityTests;
  prototype.runSolidityTests = function (chain, artifacts, suites, config, tracing, onSuiteDone) {
    for (const id of suites) {
      const artifact = artifacts.find((candidate) => isSame(candidate.id, id));
      const functions = functionsOf(artifact.contract).map(signatureOf);
      const signatures = functions.filter((signature) => isWanted(id, signature, tests, grep));
      if (signatures.length) wanted.push({ id, artifact, functions, signatures });
      else onSuiteDone({ id, durationNs: 0n, testResults: [], warnings: [] }); // Hardhat waits for every suite
    }
    const names = new Set(wanted.flatMap(({ signatures }) => signatures.map(nameOf)));
    if (saved.input) {
      wanted[0].artifact.contract = replay.replaying(wanted[0].artifact.contract, saved.input);
      names.clear();
      names.add(replay.TEST_NAME);
    }
    const changed = {
      ...config,
      testPattern: `^(${[...names].join("|").replaceAll("$", "\\$")})\\(`,
      includeTraces: isTraced ? traces.ALL : config.includeTraces,
      fuzz: { ...config.fuzz, showLogs: isProbing, ...(reseed && { seed: String(reseed) }) },
      invariant: { ...config.invariant, shrinkRunLimit: 0, ...(saved.calls && { runs: 1 }) },
    };
    if (saved.calls || !changed.invariant.failurePersistDir) changed.invariant.failurePersistDir = failures;
    if (saved.calls) save(savedCalls(failures, wanted[0].id, wanted[0].signatures[0]), saved.calls);
    for (const suite of wanted) suite.failures = changed.invariant.failurePersistDir;
    return run.call(this, chain, artifacts, wanted.map(({ id }) => id), changed, tracing, onSuiteDone);
  };
  const testFiles = [...new Set(tests.map(([file]) => file))];
  const outcome = await task.run({ testFiles, noCompile: true }).finally(() => (prototype.runSolidityTests = run));
  const { suiteResults } = outcome.value ?? outcome.error;

  const results = wanted.flatMap((suite) => {
    const reported = suiteResults.find(({ id }) => isSame(id, suite.id))?.testResults ?? [];
    return suite.signatures.flatMap((signature) => {
      const names = [saved.input ? `${replay.TEST_NAME}()` : signature, ...BEFORE_THE_TESTS];
      const result = reported.find(({ name }) => names.includes(name));
      if (!result && !/^(test|invariant)/.test(signature)) return []; // not every EDR has the other kinds
      if (!result) throw new Error(`Hardhat reported no result for ${suite.id.name}.${signature}`);
      const described = describe(suite, signature, result, isTraced);
      // The input is not to blame if it fails in another way, as when `assume` turns it down.
      const isOtherFailure = saved.input && result.status === "Failure" && described.reason !== saved.reason;
      return isOtherFailure ? { ...described, status: "Success" } : described;
    });
  });
  const missing = tests.find((test) => test[1] && !results.some((result) => `${result.test}` === `${test}`));
  if (missing) throw new Error(`Hardhat did not run ${missing.join(":")}`);
  return results;
};

function isWanted(id, signature, tests, grep) {
  const isListed = /^(test|invariant|statefulFuzz|table)/.test(signature) && new RegExp(grep ?? "").test(signature);
  const ofFile = tests.filter(([file]) => file === fileOf(id));
  return ofFile.some(([, suite, name]) => (suite ? suite === id.name && name === signature : isListed));
}

function describe(suite, signature, result, isTraced) {
  const { status, kind } = result;
  const reason = result.reason ?? "";
  const isSkipped = status === "Skipped"; // EDR drops the logs and the trace of such a test
  const found = isTraced ? traces.inCalls(isSkipped ? [] : result.callTraces()) : {};
  return {
    test: [fileOf(suite.id), suite.id.name, signature],
    status,
    reason,
    seconds: Number(result.durationNs) / 1e9,
    isFuzzed: "runs" in kind,
    isInvariant: "calls" in kind,
    hasAllLogs: !isSkipped && !suite.functions.includes("beforeTestSetup(bytes4)"),
    notes: watch.notesIn(result.decodedLogs),
    shortOfGas: Boolean(found.shortOfGas) || /OutOfGas|out of gas|OOG/i.test(reason) || kind.consumedGas > MUCH_GAS,
    failedToDeploy: Boolean(found.failedToDeploy) || (isTraced && BEFORE_THE_TESTS.includes(result.name)),
    serverFailure: watch.SERVER_FAILURE.exec(reason)?.[0] ?? "",
    counterexample: status === "Failure" ? counterexampleOf(suite, signature, result) : "",
  };
}

function counterexampleOf(suite, signature, { counterexample, reason = "" }) {
  const input = counterexample?.calldata;
  if (input) return JSON.stringify({ input: Buffer.from(input).toString("hex"), reason });
  const file = savedCalls(suite.failures, suite.id, signature);
  if (!counterexample || !fs.existsSync(file)) return "";
  // EDR replays the calls only on the bytecode that the file names, if it names any.
  const { driver_bytecode: _, ...calls } = JSON.parse(fs.readFileSync(file, "utf8"));
  return JSON.stringify({ calls });
}

const savedCalls = (folder, id, signature) => path.join(folder, "failures", id.name, nameOf(signature));

function save(file, calls) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(calls));
}
