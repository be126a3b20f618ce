// Hardhat 2, through its tasks.
const path = require("path");
const { runMocha } = require("./mocha.cjs");
const watch = require("./watch.cjs");

// The one value for which Hardhat 2 also lifts the cap on a transaction's gas.
const UNLIMITED_GAS = 0x1fffffffffffff;

exports.load = async (fromProject, options) => {
  process.env.HARDHAT_NETWORK = options.network ?? "hardhat";
  if (options.config) process.env.HARDHAT_CONFIG = options.config;
  fromProject("hardhat/register"); // unlike the plain import, this loads TypeScript
  const hre = fromProject("hardhat");
  const { config } = hre;
  const network = config.networks.hardhat;
  const limitsSize = !network.allowUnlimitedContractSize;
  watch.install(fromProject, options, network.blockGasLimit, Number(network.gas) || undefined);
  if (options.switched) {
    network.blockGasLimit = UNLIMITED_GAS;
    network.allowUnlimitedContractSize ||= !options.keepSizeLimit;
  }
  const loadedAtStart = new Set(Object.keys(require.cache));
  const isModule = fromProject("./package.json").type === "module";
  let usesModules = isModule;
  let hasRun = false;

  return {
    async describe() {
      const files = await hre.run("test:get-test-files", { testFiles: options.files });
      const compilers = [...config.solidity.compilers, ...Object.values(config.solidity.overrides)];
      return {
        sources: [config.paths.sources],
        artifacts: config.paths.artifacts,
        cache: config.paths.cache,
        versions: compilers.map((compiler) => compiler.version),
        tests: { mocha: files },
        forks: Boolean(network.forking?.enabled),
        solidityForks: false,
        isExternal: hre.network.name !== "hardhat",
        limitsSize,
      };
    },

    settings() {
      const { varsManager } = fromProject("hardhat/internal/context").HardhatContext.getHardhatContext();
      const names = [...varsManager.list(), ...varsManager.getEnvVars()].map((n) => n.replace("HARDHAT_VAR_", ""));
      return { ...hre.userConfig, vars: names.map((name) => varsManager.get(name, undefined, true)) };
    },

    async build(errors) {
      const getBuild = hre.tasks["compile:solidity:solc:get-build"];
      if (!getBuild.parentTaskDefinition) {
        getBuild.setAction(async ({ solcVersion }) => ({
          compilerPath: options.compilers[solcVersion].native,
          isSolcJs: false,
          version: solcVersion,
          longVersion: solcVersion,
        }));
      }
      // A mutant may leave a variable unused, and some plugins turn that warning into an error.
      const check = hre.tasks["compile:solidity:check-errors"];
      const action = check.action;
      check.setAction((args, ...rest) => {
        args.output.errors = args.output.errors?.filter((error) => error.severity === "error");
        errors.push(...(args.output.errors ?? []));
        return action(args, ...rest);
      });
      await hre.run("compile", { quiet: true });
    },

    async prepare() {
      if (hasRun) {
        for (const file of Object.keys(require.cache)) {
          if (!loadedAtStart.has(file) && !file.split(path.sep).includes("node_modules")) delete require.cache[file];
        }
        await hre.network.provider.request({ method: "hardhat_reset", params: [] });
      }
      hasRun = true;
    },

    // Node cannot forget an ES module, and a reset would drop a fork or touch someone's own node.
    canBeReused: () => !usesModules && !network.forking?.enabled && hre.network.name === "hardhat",
    provider: async () => hre.network.provider,

    runners: {
      async mocha(testFiles, tally) {
        usesModules ||= testFiles.some((file) => file.endsWith(".mjs"));
        await runMocha(tally, (settings) => {
          Object.assign(config.mocha, settings);
          return hre.run("test", { testFiles, noCompile: true, bail: true, grep: options.grep ?? undefined });
        });
      },
    },
  };
};
