// Gives the npm build of solc the two native commands that we and forge use: --version and --standard-json.
const fs = require("fs");
const path = require("path");
const solc = require("solc");

const words = process.argv.slice(2);
const valuesOf = (flag) => words.filter((_, index) => words[index - 1] === flag);

function readImport(name) {
  for (const folder of [valuesOf("--base-path")[0] ?? ".", ...valuesOf("--include-path")]) {
    const file = path.resolve(folder, name);
    if (fs.existsSync(file)) return { contents: fs.readFileSync(file, "utf8") };
  }
  return { error: "File not found." };
}

const answer = words.includes("--version")
  ? `solc, the solidity compiler commandline interface\nVersion: ${solc.version()}\n`
  : solc.compile(fs.readFileSync(0, "utf8"), { import: readImport });
process.stdout.write(answer, () => process.exit());
