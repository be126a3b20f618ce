// Hardhat's own task cannot stop at a failure, so this starts node:test the way that it does.
exports.runNodeTest = async (files, grep, tally) => {
  process.env.HH_TEST = "true";
  process.env.NODE_ENV ??= "test";
  const events = require("node:test").run({ files, concurrency: false, isolation: "none", testNamePatterns: grep });
  await whileIdleCanEnd(async () => {
    for await (const { type, data } of events) {
      const isTest = data.details?.type !== "suite" && !files.includes(data.name);
      if (type === "test:pass" && (data.skip || data.todo)) tally.skipped++;
      else if (type === "test:pass" && isTest) tally.tests++;
      if (type === "test:fail" && !data.todo) {
        const { cause, failureType } = data.details.error;
        const error = cause ?? data.details.error;
        const timedOut = failureType === "testTimeoutFailure";
        tally.failure = { file: data.file, title: data.name, message: error.message ?? String(error), timedOut };
        return;
      }
    }
  });
};

// node:test reports its end only when Node has nothing left to do, and our channel counts as something.
async function whileIdleCanEnd(work) {
  const sockets = process._getActiveHandles().filter((handle) => handle.readable && handle.unref);
  sockets.forEach((socket) => socket.unref());
  try {
    await work();
  } finally {
    sockets.forEach((socket) => socket.ref());
  }
}
