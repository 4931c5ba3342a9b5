import { writeErr } from "../output/print.ts";
import { cancelledError } from "./ask.ts";
import { usageError } from "./command.ts";
import { stdinText } from "./stdin.ts";

const MOST_CHARACTERS = 1 << 20;
const [INTERRUPT, END_OF_INPUT, ERASE_LINE] = ["\x03", "\x04", "\x15"];
const ERASE = ["\b", "\x7f"];
const PRIVATE_KEY_OR_LINE = /-----BEGIN [A-Z ]*PRIVATE KEY[^]*?(?:-----END .*|$(?![^]))|.+/g;

/** One secret for each line of stdin, which a terminal does not show. A private key's lines are one secret. */
export function readSecrets(): string[] {
  const text = Deno.stdin.isTerminal() ? typedUnseen() : [...limitedInput()].join("");
  const secrets = [...new Set(text.match(PRIVATE_KEY_OR_LINE)?.map((line) => line.trim()))].filter(Boolean);
  if (!secrets.length) throw usageError("no secret was given", "Type one, pipe one in, or pass --scan.");
  return secrets;
}

function* limitedInput(): Generator<string> {
  let total = 0;
  for (const chunk of stdinText()) {
    total += chunk.length;
    if (total > MOST_CHARACTERS) throw usageError("the input is over 1 MB, so it is not a list of secrets");
    yield chunk;
  }
}

/** It reads up to an empty line, so that no line of a pasted key is left over for the shell. */
function typedUnseen(): string {
  const lines = [""];
  Deno.stdin.setRaw(true);
  try {
    writeErr("Type or paste each secret on a line of its own, then an empty line. Nothing is shown.\r\nSecret: ");
    for (const chunk of limitedInput()) {
      for (const key of chunk.replaceAll("\r\n", "\n")) {
        const line = lines.pop()!, endsLine = key === "\r" || key === "\n";
        if (key === INTERRUPT) throw cancelledError();
        if (key === END_OF_INPUT || (endsLine && !line)) return [...lines, line].join("\n");
        if (endsLine) {
          lines.push(line, "");
          writeErr("\r\nAnother, or Enter: ");
        } else lines.push(afterKey(line, key));
      }
    }
    return lines.join("\n");
  } finally {
    Deno.stdin.setRaw(false);
    writeErr("\n");
  }
}

function afterKey(line: string, key: string): string {
  if (key === ERASE_LINE) return "";
  return ERASE.includes(key) ? line.replace(/.$/u, "") : line + key;
}
