// Runs inside a copy of a Hardhat project, and answers one line of JSON with another.
const net = require("net");
const readline = require("readline");
const { createRequire } = require("module");
const path = require("path");
const builds = require("./builds.cjs");
const watch = require("./watch.cjs");

const options = JSON.parse(process.argv[2]);
const channel = new net.Socket({ fd: Number(process.env.UNDERSTUDY_CHANNEL) });
process.argv.length = 2; // some configs parse the command line
const fromProject = createRequire(path.join(process.cwd(), "package.json"));
const loading = require(`./hardhat${options.major}.cjs`).load(fromProject, options);
loading.catch(() => {});

const actions = {
  describe: (hardhat) => hardhat.describe(),

  async build(hardhat, { switched, exportTo }) {
    await hardhat.build();
    const { artifacts, cache } = await hardhat.describe();
    if (switched) builds.ignoreSwitchPosition([artifacts, cache], options.marker);
    return exportTo ? builds.exportInputs([artifacts, cache], exportTo) : {};
  },

  async test(hardhat, { files, earlierPositions, stopAfter }) {
    const seen = watch.start(earlierPositions);
    const tally = { stopAfter, tests: 0, hasRootHooks: false, failure: null, isRandom: false };
    await hardhat.prepare();
    for (const kind of ["solidity", "nodejs", "mocha"]) {
      if (!files[kind] || tally.failure) continue;
      try {
        await hardhat.runners[kind](files[kind], tally, seen);
      } catch (error) {
        tally.failure = { title: "loading", message: describe(error) };
      }
    }
    return { ...tally, ...seen, probes: [...seen.probes], canBeReused: hardhat.canBeReused() };
  },

  async canary(hardhat, { code, selector }) {
    const seen = watch.start([]);
    const provider = await hardhat.provider();
    const to = `0x${"ca".repeat(20)}`;
    await provider.request({ method: "hardhat_setCode", params: [to, code] });
    const call = provider.request({ method: "eth_call", params: [{ to, data: selector }, "latest"] });
    const passed = await call.then(() => true, () => false);
    await provider.request({ method: "hardhat_setCode", params: [to, "0x"] });
    return { passed, probes: [...seen.probes] };
  },
};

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
  channel.write(`${JSON.stringify(answer)}\n`);
});
