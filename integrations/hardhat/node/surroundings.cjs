// Notices what a run uses besides the chain: variables, files, programs and the network.
const channels = require("diagnostics_channel");
const childProcess = require("child_process");
const { createHash } = require("crypto");
const { errorMonitor } = require("events");
const fs = require("fs");
const inspector = require("inspector");
const { syncBuiltinESMExports } = require("module");
const net = require("net");
const path = require("path");
const { fileURLToPath } = require("url");

const used = {
  variables: new Set(),
  files: new Set(),
  readsEveryVariable: false,
  readsOutside: false,
  runsPrograms: false,
  usesNetwork: false,
};
let hadOutage = false;
let isConfigLoaded = false;
const configAnswers = createHash("sha256");
const WAITING_FOR_A_PROGRAM = ["spawnSync", "execSync", "execFileSync"];
const { top } = JSON.parse(process.argv[2]); // of the copy that this process runs in

const asPath = (name) => (String(name).startsWith("file:") ? fileURLToPath(name) : String(name));
const isInstalled = (file) => file.split(path.sep).includes("node_modules");
const isOwn = (file) => file.startsWith(top + path.sep) && !isInstalled(file);
const isWrapper = (file) => [__filename, path.join(__dirname, "randomness.cjs")].includes(file);
const isLoader = ({ file }) => file.startsWith("node:internal/modules");

// The functions that are running, innermost first.
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (_, sites) => sites, stackTraceLimit: 50 });
  const sites = new Error().stack;
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  if (!Array.isArray(sites)) return []; // Node is in the middle of formatting another stack
  return sites
    .filter((site) => site.getFileName() && !isWrapper(site.getFileName()) && !site.isAsync())
    .map((site) => ({ file: asPath(site.getFileName()), name: site.getFunctionName() }));
}

// What a package does while it is being imported is not the project's doing.
function isCalledByProject() {
  const nearest = callers().find((caller) => isLoader(caller) || isOwn(caller.file));
  return Boolean(nearest) && !isLoader(nearest);
}

// Mocha draws an id for each test that the project defines.
const isDrawnByProject = () => !callers()[0]?.file.includes("/node_modules/mocha/") && isCalledByProject();

function before(owner, names, notice) {
  for (const name of names) {
    owner[name] = new Proxy(owner[name], {
      apply(original, receiver, given) {
        notice.apply(receiver, given);
        return Reflect.apply(original, receiver, given);
      },
    });
  }
}

function watchVariables() {
  // Tools copy the whole environment, say to start a compiler, without depending on it.
  const copiers = new Set();
  const caller = () => JSON.stringify(callers()[0]);
  const noting = (operation) => (target, name) => {
    if (typeof name === "string" && !copiers.has(caller())) used.variables.add(name);
    return operation(target, name);
  };
  process.env = new Proxy(process.env, {
    get: noting(Reflect.get),
    has: noting(Reflect.has),
    getOwnPropertyDescriptor: noting(Reflect.getOwnPropertyDescriptor),
    set: (target, name, value) => Reflect.set(target, name, value),
    ownKeys(target) {
      copiers.add(caller());
      used.readsEveryVariable ||= isCalledByProject();
      return Reflect.ownKeys(target);
    },
  });
}

// yargs looks for a package.json in each folder above the main script, which here is ours.
function isAboveDriver(file) {
  const folder = path.basename(file) === "package.json" ? path.dirname(file) : file;
  return !path.relative(folder, __dirname).startsWith("..");
}

function noteFile(name) {
  if (typeof name !== "string" && !(name instanceof URL)) return;
  const file = path.resolve(asPath(name));
  if (isOwn(file)) used.files.add(file);
  else if (!isInstalled(file) && !file.startsWith(top) && !isAboveDriver(file)) used.readsOutside ||= isCalledByProject();
}

// It slows Node down, so only the runs with no mutant on do this.
function watchUse() {
  watchVariables();
  const reading = ["readFile", "open", "readdir", "stat", "access"];
  before(fs, [...reading, ...reading.map((name) => `${name}Sync`), "existsSync", "createReadStream"], noteFile);
  before(fs.promises, reading, noteFile);
  const noteProgram = () => (used.runsPrograms ||= !callers().some(isLoader) || isCalledByProject());
  before(childProcess.ChildProcess.prototype, ["spawn"], noteProgram);
  before(childProcess, WAITING_FOR_A_PROGRAM, () => isConfigLoaded && noteProgram());
  syncBuiltinESMExports();
}

// A config may ask a program something, such as whether forge is installed. Each campaign loads the config, so
// the answers can stand for the program. Returns a function to call once it is loaded, which gives their hash.
function watchConfig() {
  for (const name of WAITING_FOR_A_PROGRAM) {
    childProcess[name] = new Proxy(childProcess[name], {
      apply(original, receiver, given) {
        const answer = Reflect.apply(original, receiver, given);
        if (isConfigLoaded) return answer;
        const said = JSON.stringify([given[0], answer?.status, String(answer?.stdout ?? answer)]);
        configAnswers.update(said.replaceAll(top, ""));
        return answer;
      },
    });
  }
  syncBuiltinESMExports();
  return () => {
    isConfigLoaded = true;
    return configAnswers.digest("hex");
  };
}

function watchNetwork() {
  before(net.Socket.prototype, ["connect"], function (first) {
    const [address] = [first].flat();
    if (!Number(address?.port ?? address)) return; // a pipe between local processes
    noteNetwork();
    this.on(errorMonitor, noteOutage);
  });
  for (const name of ["undici:request:headers", "http.client.response.finish"]) {
    channels.subscribe(name, ({ response }) => {
      if (response.statusCode === 429 || response.statusCode >= 500) noteOutage();
    });
  }
}

function noteNetwork() {
  used.usesNetwork = true;
}

function noteOutage() {
  hadOutage = true;
}

// Whether a server has failed since this was last asked.
function takeOutage() {
  const answer = hadOutage;
  hadOutage = false;
  return answer;
}

// The debugger is the one thing that lists ES modules as well as CommonJS ones.
function loadedModules() {
  const session = new inspector.Session();
  const files = [];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => files.push(asPath(params.url)));
  session.post("Debugger.enable");
  session.disconnect();
  return files.filter(isOwn);
}

function report() {
  const modules = loadedModules();
  return { ...used, variables: [...used.variables], files: [...used.files, ...modules], modules };
}

module.exports = {
  isDrawnByProject,
  watchConfig,
  watchUse,
  watchNetwork,
  noteNetwork,
  noteOutage,
  takeOutage,
  report,
};
