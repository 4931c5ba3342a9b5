import { asObject, asObjects, asString, type Json } from "../../jsonl/json.ts";
import type { StepFile } from "../../model/store.ts";
import type { OpenCodeSession } from "./facts.ts";

const SAVED_TO = /full output saved to:? ([^\]\n]+)/i;
/** A session from elsewhere could name any file, so only one in OpenCode's own folders counts. */
const OUTPUT_PATH = /[\\/]opencode[\\/](tool-output[\\/]tool_\w+|shell[\\/]\w+[\\/]sh_\w+\.out)$/;

/** The files that have the whole of the outputs that these parts hold only some of. The client keeps them for a week. */
export function outputFilesIn(nodes: unknown): string[] | undefined {
  const files = asObjects(nodes).flatMap(({ state }) => outputFileOf(asObject(state)) ?? []);
  return files.length ? files : undefined;
}

function outputFileOf({ metadata, output, content }: Json): string | undefined {
  const { truncated, outputPath } = asObject(metadata);
  if (truncated !== true) return undefined;
  const text = asString(output) ?? asObjects(content).map(({ text }) => asString(text)).join("\n");
  const path = asString(outputPath) ?? SAVED_TO.exec(text)?.[1];
  return path && OUTPUT_PATH.test(path) ? path : undefined;
}

export function stepFiles({ messages }: OpenCodeSession): StepFile[] {
  return messages.flatMap(({ index, facts }) =>
    facts.outputFiles?.map((path): StepFile => ({ kind: "output", path, index })) ?? []
  );
}
