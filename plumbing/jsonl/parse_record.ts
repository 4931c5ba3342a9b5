import { PareError } from "../errors.ts";
import { type Json, parseObject } from "./json.ts";
import { nestsDeeperThan } from "./walk_json.ts";

/** The deepest nesting that pare reads. Real sessions stay under 20. */
const MAX_DEPTH = 1000;

/** Parsing takes 100 bytes for each level, so a line longer than this is measured first. */
const RISKY_BYTES = 1 << 21;

const HUGE_LINE_BYTES = 1 << 24;

const decoder = new TextDecoder();

export function decodeLine(bytes: Uint8Array): string {
  if (bytes.length > HUGE_LINE_BYTES) collectGarbage();
  return decoder.decode(bytes);
}

/** The record on a line, or undefined if the line is unreadable. */
export function parseRecord(bytes: Uint8Array): Json | undefined {
  const text = decodeLine(bytes);
  if (bytes.length > RISKY_BYTES && nestsDeeperThan(text, MAX_DEPTH)) throw tooDeep();
  const record = parseObject(text);
  if (record && bytes.length > 2 * MAX_DEPTH && deeperThan(record, MAX_DEPTH)) throw tooDeep();
  return record;
}

function tooDeep(): PareError {
  return new PareError("too-deep", `a line is nested deeper than pare's limit of ${MAX_DEPTH} levels`);
}

function deeperThan(value: object, levels: number): boolean {
  if (levels === 0) return true;
  if (Array.isArray(value)) {
    return value.some((child) => typeof child === "object" && child && deeperThan(child, levels - 1));
  }
  for (const key in value) {
    const child: unknown = value[key as keyof object];
    if (typeof child === "object" && child !== null && deeperThan(child, levels - 1)) return true;
  }
  return false;
}

let collect: (() => void) | undefined;

/** Frees what is unreachable now. V8 would let the strings of several huge lines pile up before it freed any. */
function collectGarbage(): void {
  if (!collect) {
    process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
    collect = process.getBuiltinModule("node:vm").runInNewContext("gc") as () => void;
  }
  collect();
}
