import { type Json, parseObject } from "../../plumbing/jsonl/json.ts";
import { usageError } from "./command.ts";

/** The text of stdin, in pieces as it arrives. */
export function* stdinText(): Generator<string> {
  const decoder = new TextDecoder(), buffer = new Uint8Array(1 << 16);
  while (true) {
    const length = Deno.stdin.readSync(buffer);
    if (!length) return;
    yield decoder.decode(buffer.subarray(0, length), { stream: true });
  }
}

/** The lines of stdin, as they arrive. It must be a pipe or a file. */
export function* stdinLines(): Generator<string> {
  if (Deno.stdin.isTerminal()) {
    throw usageError(
      "this command reads records from a pipe",
      "For example: pare ls-turns SESSION | head -1 | pare pair-closure",
    );
  }
  let rest = "";
  for (const text of stdinText()) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    yield* lines;
  }
  yield rest;
}

/** All of stdin as one JSON object. `reader` is the command or flag that needs it. */
export function stdinObject(reader: string): Json {
  const object = parseObject([...stdinLines()].join("\n"));
  if (!object) throw usageError(`${reader} needs one JSON object on stdin`);
  return object;
}
