// Runs inside a copy of a Hardhat project, and answers one line of JSON with another.
const fs = require("fs");
const net = require("net");
const readline = require("readline");
const { createRequire } = require("module");
const path = require("path");
const builds = require("./builds.cjs");
const randomness = require("./randomness.cjs");
const surroundings = require("./surroundings.cjs");
const watch = require("./watch.cjs");

const options = JSON.parse(process.argv[2]);
const channel = new net.Socket({ fd: Number(process.env.UNDERSTUDY_CHANNEL) });
process.argv.length = 2; // some configs parse the command line
surroundings.watchNetwork();
const endOfConfig = surroundings.watchConfig();
if (options.observes) surroundings.watchUse();
randomness.install(surroundings.isDrawnByProject);
const fromProject = createRequire(path.join(process.cwd(), "package.json"));
const loading = require(`./hardhat${options.major}.cjs`).load(fromProject, options);
const configAnswers = loading.then(endOfConfig, () => {});

// web3 polls for each transaction long after it is mined. Left running, that slows every later run.
const intervals = [];
const { setInterval: startInterval } = globalThis;
function endEarlierIntervals() {
  intervals.splice(0).forEach(clearInterval);
  globalThis.setInterval = (...given) => intervals[intervals.push(startInterval(...given)) - 1];
}

const actions = {
  describe: async (hardhat) => ({
    ...(await hardhat.describe()),
    strings: stringsIn(hardhat.settings(), []),
    configAnswers: await configAnswers,
  }),

  async build(hardhat, { varying, exportTo }) {
    const errors = [];
    try {
      await hardhat.build(errors);
    } catch (error) {
      return { error: describe(error), isRejected: builds.isRejection(errors) };
    }
    const { artifacts, cache } = await hardhat.describe();
    if (varying) builds.ignoreVarying([artifacts, cache], varying);
    return exportTo ? { ...builds.exportInputs([artifacts, cache], exportTo), used: surroundings.report() } : {};
  },

  async test(hardhat, request) {
    const seen = watch.start(request);
    const tally = { stopAfter: request.stopAfter, tests: 0, skipped: 0, hasRootHooks: false, failure: null };
    await hardhat.prepare();
    endEarlierIntervals();
    randomness.start(request.counterexample);
    const solidity = request.tests.length ? await hardhat.runSolidity(request) : [];
    const hasFailed = solidity.some(({ status }) => status === "Failure");
    for (const kind of ["nodejs", "mocha"]) {
      if (!request.files[kind] || tally.failure || hasFailed) continue;
      try {
        await hardhat.runners[kind](request.files[kind], tally);
      } catch (error) {
        tally.failure ??= { title: "loading", message: describe(error), timedOut: false };
      }
    }
    const used = options.observes ? surroundings.report() : null;
    if (used && !tally.failure) requireLoaded(Object.values(request.files).flat(), used.modules);
    return {
      ...tally,
      ...seen,
      sentCode: [...seen.sentCode].join(),
      solidity,
      used,
      seed: randomness.usedSeed(),
      hadOutage: surroundings.takeOutage(),
      canBeReused: hardhat.canBeReused(),
    };
  },

  async canary(hardhat, { code, selector }) {
    const seen = watch.start({});
    const provider = await hardhat.provider();
    const to = `0x${"ca".repeat(20)}`;
    await provider.request({ method: "hardhat_setCode", params: [to, code] });
    const call = provider.request({ method: "eth_call", params: [{ to, data: selector }, "latest"] });
    const passed = await call.then(() => true, () => false);
    await provider.request({ method: "hardhat_setCode", params: [to, "0x"] });
    return { passed, notes: seen.notes };
  },

  // Only a development node takes snapshots.
  async snapshot(hardhat) {
    const provider = await hardhat.provider();
    await provider.request({ method: "eth_chainId", params: [] });
    return { id: await provider.request({ method: "evm_snapshot", params: [] }).catch(() => null) };
  },

  async revert(hardhat, { id }) {
    await (await hardhat.provider()).request({ method: "evm_revert", params: [id] });
    return {};
  },
};

function requireLoaded(files, modules) {
  const missed = files.find((file) => !modules.includes(fs.realpathSync(file)));
  if (missed) throw new Error(`Hardhat's test task was asked for ${missed}, but did not load it`);
}

// Each string of the config, after the keys that lead to it.
function stringsIn(value, keys, holders = []) {
  if (value?._type === "ConfigurationVariable") return stringsIn(process.env[value.name], ["vars"]);
  if (typeof value === "string") return [[keys, value]];
  if (!value || typeof value !== "object" || holders.includes(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    stringsIn(inner, Array.isArray(value) ? keys : [...keys, key], [...holders, value]),
  );
}

function describe(error) {
  const causes = [];
  for (let cause = error; cause; cause = cause.cause) causes.push(cause.message ?? String(cause));
  return causes.join("\n");
}

readline.createInterface({ input: channel }).on("line", async (line) => {
  const request = JSON.parse(line);
  let answer;
  try {
    answer = await actions[request.action](await loading, request);
  } catch (error) {
    answer = { error: describe(error) };
  }
  answer.secrets = await loading.then((hardhat) => hardhat.fetchedSecrets, () => undefined);
  channel.write(`${JSON.stringify(answer)}\n`);
});
