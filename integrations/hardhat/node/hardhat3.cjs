// Hardhat 3, through its tasks.
const fs = require("fs");
const path = require("path");
const { pathToFileURL } = require("url");
const { createRequire } = require("module");
const { runMocha } = require("./mocha.cjs");
const { runNodeTest } = require("./node_test.cjs");
const { runSolidity } = require("./solidity.cjs");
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
  // A keystore's values are known only once something asks for them. The last handler runs first.
  const fetchedSecrets = [];
  hre.hooks.registerHandlers("configurationVariables", {
    async fetchValue(context, variable, next) {
      fetchedSecrets.push(await next(context, variable));
      return fetchedSecrets.at(-1);
    },
  });

  const simulated = Object.entries(config.networks).filter(([, network]) => network.type === "edr-simulated");
  for (const [name, network] of Object.entries(config.networks)) {
    if (network.type === "http" && name !== options.network) delete config.networks[name];
  }
  const main = config.networks[options.network ?? "default"] ?? {};
  const limitsSize = simulated.some(([, network]) => !network.allowUnlimitedContractSize);
  const limits = [main.blockGasLimit, main.transactionGasCap].filter((limit) => typeof limit === "bigint");
  const gasLimit = Number(limits.sort((a, b) => Number(a - b))[0] ?? DEFAULT_GAS_LIMIT);
  watch.install(fromProject, options, gasLimit, Number(main.gas) || undefined);
  for (const [, network] of options.switched ? simulated : []) {
    Object.assign(network, { blockGasLimit: false, transactionGasCap: false });
    network.allowUnlimitedContractSize ||= !options.keepSizeLimit;
  }
  const testProfiles = Object.values(config.test.solidity.profiles ?? { only: config.test.solidity });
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
    fetchedSecrets,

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
        solidityForks: testProfiles.some((profile) => profile.forking?.url),
        isExternal: main.type === "http",
        limitsSize,
      };
    },

    settings: () => ({ ...hre.userConfig, plugins: [], tasks: [] }),

    async build(errors) {
      for (const compiler of compilers) compiler.path ??= options.compilers[compiler.version].loadable;
      const { build } = hre.solidity;
      hre.solidity.build = async (...given) => {
        const results = await build.apply(hre.solidity, given);
        const reported = [...(results.values?.() ?? [])].flatMap((result) => result.errors ?? []);
        errors.push(...reported.filter((error) => error.severity === "error"));
        return results;
      };
      await hre.tasks.getTask("build").run({ quiet: true });
    },

    async prepare() {},
    canBeReused: () => false, // Node cannot forget an ES module
    provider: async () => (await (hre.network.create ?? hre.network.connect).call(hre.network)).provider,

    runSolidity: (request) => runSolidity(fromProject, subtasks.get("solidity"), grep, request),

    runners: {
      mocha: (testFiles, tally) =>
        runMocha(tally, (settings) => {
          Object.assign(config.test.mocha, settings);
          return subtasks.get("mocha").run({ testFiles, noCompile: true, bail: true, grep });
        }),
      nodejs: (files, tally) => runNodeTest(files, grep, tally),
    },
  };
};
