// Hardhat 3, through its tasks.
const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");
const { createRequire } = require("module");
const { reportingTo } = require("./mocha.cjs");
const watch = require("./watch.cjs");

const DEFAULT_GAS_LIMIT = 2n ** 24n;

exports.load = async (fromProject, options) => {
  const load = (from, name) => import(pathToFileURL(from.resolve(name)));
  const settings = { NETWORK: options.network, CONFIG: options.config, BUILD_PROFILE: options.profile };
  delete process.env.HARDHAT_NETWORK;
  for (const [name, value] of Object.entries(settings)) if (value) process.env[`HARDHAT_${name}`] = value;
  (await load(createRequire(fromProject.resolve("hardhat")), "tsx/esm/api")).register();
  const { default: hre } = await load(fromProject, "hardhat");
  const { config } = hre;

  const simulated = Object.entries(config.networks).filter(([, network]) => network.type === "edr-simulated");
  for (const [name, network] of Object.entries(config.networks)) {
    if (network.type === "http" && name !== options.network) delete config.networks[name];
  }
  const main = config.networks[options.network ?? "default"] ?? {};
  const limitsSize = simulated.some(([, network]) => !network.allowUnlimitedContractSize);
  const limits = [main.blockGasLimit, main.transactionGasCap].filter((limit) => typeof limit === "bigint");
  watch.install(fromProject, options, Number(limits.sort((a, b) => Number(a - b))[0] ?? DEFAULT_GAS_LIMIT));
  for (const [, network] of options.switched ? simulated : []) {
    Object.assign(network, { blockGasLimit: false, transactionGasCap: false });
    network.allowUnlimitedContractSize ||= !options.keepSizeLimit;
  }
  for (const profile of Object.values(config.test.solidity.profiles ?? { only: config.test.solidity })) {
    profile.invariant = { ...profile.invariant, shrinkRunLimit: 0 };
  }
  const compilers = Object.values(config.solidity.profiles).flatMap((profile) => [
    ...profile.compilers,
    ...Object.values(profile.overrides),
  ]);
  const subtasks = hre.tasks.getTask("test").subtasks;
  const grep = options.grep ?? undefined;

  async function testFiles(kind) {
    const folder = config.paths.tests[kind];
    if (kind === "solidity") {
      const scope = config.solidity.splitTestsCompilation ? "tests" : "contracts";
      const roots = (await hre.solidity.getRootFilePaths({ scope })).filter((root) => !root.startsWith("npm:"));
      const scopes = await Promise.all(roots.map((root) => hre.solidity.getScope(root)));
      return roots.filter((_, index) => scopes[index] === "tests");
    }
    const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }) : [];
    return names.filter((name) => /\.[cm]?[jt]s$/.test(name)).map((name) => path.join(folder, name));
  }

  return {
    async describe() {
      const tests = {};
      const named = options.files.map((file) => path.resolve(file));
      for (const kind of ["solidity", "nodejs", "mocha"]) {
        if (!subtasks.has(kind) || (options.runner ?? kind) !== kind) continue;
        tests[kind] = (await testFiles(kind)).filter((file) => !named.length || named.includes(file)).sort();
      }
      return {
        sources: config.paths.sources.solidity,
        artifacts: config.paths.artifacts,
        cache: config.paths.cache,
        versions: compilers.map((compiler) => compiler.version),
        tests,
        forks: simulated.some(([, network]) => network.forking?.enabled),
        limitsSize,
      };
    },

    async build() {
      for (const compiler of compilers) compiler.path ??= options.compilers[compiler.version].loadable;
      await hre.tasks.getTask("build").run({ quiet: true });
    },

    async prepare() {},
    canBeReused: () => false, // Node cannot forget an ES module
    provider: async () => (await (hre.network.create ?? hre.network.connect).call(hre.network)).provider,

    runners: {
      async mocha(testFiles, tally) {
        Object.assign(config.test.mocha, { reporter: reportingTo(tally), parallel: false });
        await subtasks.get("mocha").run({ testFiles, noCompile: true, bail: true, grep });
      },

      // Hardhat's own task cannot stop at a failure, so this starts node:test the way that it does.
      async nodejs(files, tally) {
        process.env.HH_TEST = "true";
        process.env.NODE_ENV ??= "test";
        const manner = { files, concurrency: false, isolation: "none", testNamePatterns: grep };
        const events = require("node:test").run(manner);
        await watch.whileIdleCanEnd(async () => {
          for await (const { type, data } of events) {
            const counts = data.details?.type !== "suite" && !data.skip && !data.todo && !files.includes(data.name);
            if (type === "test:pass" && counts) tally.tests++;
            if (type === "test:fail" && !data.todo) {
              const error = data.details.error.cause ?? data.details.error;
              tally.failure = { file: data.file, title: data.name, message: error.message ?? String(error) };
              return;
            }
          }
        });
      },

      async solidity(testFiles, tally, seen) {
        const outcome = await subtasks.get("solidity").run({ testFiles, noCompile: true, grep });
        for (const suite of (outcome.value ?? outcome.error).suiteResults) {
          for (const result of suite.testResults) {
            tally.tests += result.status === "Success";
            tally.isRandom ||= "runs" in result.kind;
            result.decodedLogs.forEach(watch.noteLog);
            seen.shortOfGas ||= /OutOfGas|out of gas/i.test(result.reason ?? "") || result.kind.consumedGas > 2n ** 28n;
            if (result.status !== "Failure") continue;
            const file = path.resolve(suite.id.source.replace(/^project\//, ""));
            tally.failure ??= { file, title: `${suite.id.name}.${result.name}`, message: result.reason ?? "" };
          }
        }
      },
    },
  };
};
