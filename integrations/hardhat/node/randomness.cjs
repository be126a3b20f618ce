// Draws the project's random numbers from a seed, so that a failure can be replayed with no mutant on.
const crypto = require("crypto");
const { syncBuiltinESMExports } = require("module");

const { randomBytes } = crypto;
let seed;
let draws;
let wasUsed;

// Each run gets a new seed unless it replays one, so that two workers never pick the same temporary name.
function start(given) {
  [seed, draws, wasUsed] = [given || randomBytes(32).toString("hex"), 0, false];
}

const bytes = (outputLength) => crypto.createHash("shake256", { outputLength }).update(`${seed} ${draws++}`).digest();
const fraction = () => bytes(6).readUIntBE(0, 6) / 2 ** 48;

function fill(target, offset = 0, size = target.byteLength - offset) {
  bytes(size).copy(Buffer.from(target.buffer ?? target, (target.byteOffset ?? 0) + offset, size));
  return target;
}

function integer(...bounds) {
  const [low, high] = bounds.length === 1 ? [0, ...bounds] : bounds;
  return low + Math.floor(fraction() * (high - low));
}

function uuid() {
  const digits = bytes(16).toString("hex");
  return digits.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12})/, "$1-$2-4$3-8$4-$5");
}

// `isForProject` tells whether the call in progress is the project's doing.
function install(isForProject) {
  start();
  const seeded = [
    [Math, { random: fraction }],
    [crypto, { randomBytes: bytes, randomInt: integer, randomUUID: uuid, randomFill: fill, randomFillSync: fill }],
    [Object.getPrototypeOf(crypto.webcrypto), { getRandomValues: fill, randomUUID: uuid }],
  ];
  for (const [owner, functions] of seeded) {
    for (const [name, draw] of Object.entries(functions)) {
      owner[name] = new Proxy(owner[name], {
        apply(original, receiver, given) {
          if (!isForProject()) return Reflect.apply(original, receiver, given);
          wasUsed = true;
          if (typeof given.at(-1) !== "function") return draw(...given);
          process.nextTick(given.at(-1), null, draw(...given.slice(0, -1)));
        },
      });
    }
  }
  syncBuiltinESMExports();
}

module.exports = { install, start, usedSeed: () => (wasUsed ? seed : "") };
