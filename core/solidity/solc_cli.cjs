// Gives the npm build of solc the two native commands that we and forge use: --version and --standard-json.
const fs = require("fs");
const path = require("path");

// Most of the compiler's functions never run, so check each only when it does.
require("v8").setFlagsFromString("--wasm-lazy-validation");
const solc = require("solc/wrapper")(require(unpackedCompiler()));

// Later versions unpack 20 MB of WebAssembly on every start, which is much of a small compile. Do that once.
function unpackedCompiler() {
  const unpacked = path.join(__dirname, "soljson-unpacked.cjs");
  if (fs.existsSync(unpacked)) return unpacked;
  const packed = require.resolve("solc/soljson.js");
  const [, unpacking, rest] = /^(var Module = Module \|\| {};.*?", \d+\);\n)(.*)/s.exec(fs.readFileSync(packed, "utf8")) ?? [];
  if (!unpacking) return packed;
  const loading = `var Module = { wasmBinary: require("fs").readFileSync(__dirname + "/soljson.wasm") };\n`;
  writeWhole(path.join(__dirname, "soljson.wasm"), new Function(`${unpacking} return Module.wasmBinary;`)());
  writeWhole(unpacked, loading + rest);
  return unpacked;
}

function writeWhole(file, data) {
  fs.writeFileSync(`${file}.${process.pid}`, data);
  fs.renameSync(`${file}.${process.pid}`, file);
}

const words = process.argv.slice(2);
const valuesOf = (flag) => words.filter((_, index) => words[index - 1] === flag);

function readImport(name) {
  for (const folder of [valuesOf("--base-path")[0] ?? ".", ...valuesOf("--include-path")]) {
    const file = path.resolve(folder, name);
    if (fs.existsSync(file)) return { contents: fs.readFileSync(file, "utf8") };
  }
  return { error: "File not found." };
}

// solc-js copies the request onto its stack, which about 1.3 MB overflows. What it asks for goes on its heap.
function compile(text) {
  const request = JSON.parse(text);
  const contents = new Map();
  for (const [name, source] of Object.entries(request.sources ?? {})) {
    if (source.content === undefined) continue;
    const url = `given:${contents.size}`;
    contents.set(url, source.content);
    request.sources[name] = { urls: [url] };
  }
  const read = (name) => (contents.has(name) ? { contents: contents.get(name) } : readImport(name));
  try {
    return solc.compile(JSON.stringify(request), { import: read });
  } catch (error) {
    console.error(`solc-js crashed: ${error}. It has less memory and stack than a native solc, so install one.`);
    process.exit(1);
  }
}

const answer = words.includes("--version")
  ? `solc, the solidity compiler commandline interface\nVersion: ${solc.version()}\n`
  : compile(fs.readFileSync(0, "utf8"));
process.stdout.write(answer, () => process.exit());
