// Hardhat's build info: the compiler's input and output for each compilation.
const fs = require("fs");
const path = require("path");

function* buildInfos(folders) {
  for (const folder of folders.flatMap((top) => [top, path.join(top, "test-artifacts")])) {
    const infos = path.join(folder, "build-info");
    for (const name of fs.existsSync(infos) ? fs.readdirSync(infos).sort() : []) {
      if (name.endsWith(".output.json")) continue;
      const file = path.join(infos, name);
      const info = JSON.parse(fs.readFileSync(file, "utf8"));
      const outputFile = info.output ? file : file.replace(/\.json$/, ".output.json"); // Hardhat 3 splits them
      yield { info, outputFile, holder: info.output ? info : JSON.parse(fs.readFileSync(outputFile, "utf8")) };
    }
  }
}

// Whether solc refused the code. When solc-js runs out of memory or stack, it may report that as an error too.
exports.isRejection = (errors) =>
  errors.length > 0 && !errors.some(({ type }) => ["Exception", "InternalCompilerError"].includes(type));

// Hardhat names custom errors by recognising the bytecode, skipping its immutables. Declare the words that vary
// with the mutant, which are the switch, its gates and any pinned hashes, to be immutables.
exports.ignoreVarying = (folders, words) => {
  const pattern = new RegExp(words.join("|"), "g");
  for (const { outputFile, holder } of buildInfos(folders)) {
    const contracts = Object.values(holder.output.contracts ?? {}).flatMap(Object.values);
    const codes = contracts.flatMap(({ evm }) => [evm?.bytecode, evm?.deployedBytecode]);
    const varying = codes.filter((code) => code?.object?.match(pattern));
    for (const code of varying) {
      const places = [...code.object.matchAll(pattern)].map(({ index }) => ({ start: index / 2, length: 32 }));
      code.immutableReferences = { ...code.immutableReferences, 0: places };
      code.object = code.object.replaceAll(pattern, "0".repeat(64));
    }
    if (varying.length) fs.writeFileSync(outputFile, JSON.stringify(holder));
  }
};

// Write each compilation's sources out under their own names, where solc can read them.
exports.exportInputs = (folders, top) => {
  const compilations = [];
  for (const { info, holder } of buildInfos(folders)) {
    const folder = path.join(top, String(compilations.length));
    const imports = {};
    for (const [name, { content }] of Object.entries(info.input.sources)) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), content);
      const nodes = holder.output.sources[name]?.ast?.nodes ?? [];
      imports[name] = nodes.filter((node) => node.nodeType === "ImportDirective").map((node) => node.absolutePath);
    }
    const contracts = Object.values(holder.output.contracts ?? {}).flatMap(Object.values);
    const sizes = contracts.map(({ evm }) => (evm?.deployedBytecode?.object?.length ?? 0) / 2);
    compilations.push({ version: info.solcVersion, settings: info.input.settings, folder, imports, sizes });
  }
  return { compilations };
};
