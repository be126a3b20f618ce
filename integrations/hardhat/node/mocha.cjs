// Runs Mocha with a reporter that only counts, and keeps the first failure. `run` starts it with these settings.
exports.runMocha = async (tally, run) => {
  let unreported; // how many of the tests that Mocha found
  function reporter(runner) {
    const root = runner.suite;
    tally.hasRootHooks = [root._beforeAll, root._beforeEach, root._afterEach, root._afterAll].some((h) => h.length);
    unreported = runner.total;
    runner.on("test end", () => unreported--);
    runner.on("pass", () => ++tally.tests === tally.stopAfter && runner.abort());
    runner.on("pending", () => tally.skipped++);
    runner.on("fail", (test, error) => {
      const timedOut = error.code === "ERR_MOCHA_TIMEOUT";
      tally.failure ??= { file: test.file, title: test.fullTitle(), message: error.message ?? String(error), timedOut };
    });
  }
  await run({ reporter, parallel: false });
  if (tally.failure || tally.tests === tally.stopAfter) return;
  if (unreported === undefined) tally.error = "Hardhat's test task ended, but Mocha reported nothing";
  else if (unreported > 0) tally.error = `Mocha ended without reporting ${unreported} of its tests`;
};
