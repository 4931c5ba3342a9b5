// What Deno 1.41 lacks. Only the rehearsal build loads this.
import { Buffer } from "node:buffer";
import { createRequire } from "node:module";
import process from "node:process";

/** Base64 by file name. The build appends the code that fills it. */
const assets = {};

export const require = createRequire("/");
process.getBuiltinModule = require;
Object.assign(globalThis, { Buffer, process, global: globalThis });

const { build, Command, kill, lstatSync, readFileSync, statSync } = Deno;
const withChangeTime = (info) => ({ ...info, ctime: info.mtime });
const embedded = (path) => path instanceof URL && assets[path.pathname.split("/").at(-1)];
Object.defineProperty(globalThis, "Deno", {
  value: {
    ...Deno,
    build: { ...build, standalone: true },
    // Node's `spawn` takes a whole environment, which this Deno would add to its own.
    Command: function (program, options) {
      return new Command(program, { ...options, clearEnv: options?.env?.PATH !== undefined });
    },
    // A process ignores SIGURG unless it has asked for it.
    kill: (pid, signal) => kill(pid, signal === 0 ? "SIGURG" : signal),
    lstatSync: (path) => withChangeTime(lstatSync(path)),
    readFileSync: (path) => embedded(path) ? Uint8Array.fromBase64(embedded(path)) : readFileSync(path),
    statSync: (path) => withChangeTime(statSync(path)),
  },
});

Uint8Array.fromBase64 = (text) => new Uint8Array(Buffer.from(text, "base64"));
Uint8Array.prototype.toBase64 = function () {
  return Buffer.from(this).toString("base64");
};
Uint8Array.prototype.toHex = function () {
  return Buffer.from(this).toString("hex");
};
RegExp.escape = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
URL.parse = (...args) => URL.canParse(...args) ? new URL(...args) : null;
Promise.try = (action, ...args) => new Promise((resolve) => resolve(action(...args)));
for (const { prototype } of [Map, WeakMap]) {
  prototype.getOrInsertComputed = function (key, compute) {
    return this.has(key) ? this.get(key) : this.set(key, compute(key)).get(key);
  };
  prototype.getOrInsert = function (key, value) {
    return this.getOrInsertComputed(key, () => value);
  };
}
addEventListener("unload", () => Deno.exitCode && Deno.exit(Deno.exitCode));
// A timer of 0 ms does not let a signal in.
const { setTimeout } = globalThis;
globalThis.setTimeout = (callback, delay, ...args) => setTimeout(callback, delay || 1, ...args);
