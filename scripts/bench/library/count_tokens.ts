// count_tokens.ts FILE: prints the milliseconds that one thread takes to load the vocabulary and count each line.
import { memorySource } from "../../../plumbing/jsonl/byte_source.ts";
import { scanLines } from "../../../plumbing/jsonl/scan_lines.ts";
import { countTokens } from "../../../plumbing/tokens/count_tokens.ts";

const source = memorySource(Deno.readFileSync(Deno.args[0]));
const started = performance.now();
scanLines(source, (line) => void countTokens(line));
console.log(performance.now() - started);
