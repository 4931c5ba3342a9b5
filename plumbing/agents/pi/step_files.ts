import type { Session } from "../../model/session.ts";
import type { StepFile } from "../../model/store.ts";
import type { Facts } from "./describe.ts";

/** A session from elsewhere could name any file, so only one with a name of Pi's counts. */
const OUTPUT_NAME = /[\\/]pi-[^\\/]+$/;

export function stepFiles({ messages }: Session<Facts>): StepFile[] {
  const files: StepFile[] = [];
  for (const { index, facts: { outputFile: path } } of messages) {
    if (path && OUTPUT_NAME.test(path)) files.push({ kind: "output", path, index });
  }
  return files;
}
