// A Mocha reporter that only counts, and keeps the first failure.
exports.reportingTo = (tally) =>
  function (runner) {
    const root = runner.suite;
    tally.hasRootHooks = [root._beforeAll, root._beforeEach, root._afterEach, root._afterAll].some((h) => h.length);
    runner.on("pass", () => ++tally.tests === tally.stopAfter && runner.abort());
    runner.on("fail", (test, error) => {
      tally.failure ??= { file: test.file, title: test.fullTitle(), message: error.message ?? String(error) };
    });
  };
