import { PareError } from "../../plumbing/errors.ts";
import { writeErr } from "../output/print.ts";
import { usageError } from "./command.ts";

const MOST_BYTES = 1 << 20;
const [INTERRUPT, END_OF_INPUT, ERASE_LINE] = ["\x03", "\x04", "\x15"];
const ERASE = ["\b", "\x7f"];
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[^]*?(?:-----END .*|$(?![^]))|.+/g;

/** The user's terminal, also while stdin is a pipe. */
function openTerminal(): Deno.FsFile | undefined {
  try {
    return Deno.stderr.isTerminal() ? Deno.openSync(Deno.build.os === "windows" ? "CONIN$" : "/dev/tty") : undefined;
  } catch {
    return undefined;
  }
}

export function hasTerminal(): boolean {
  if (Deno.stdin.isTerminal()) return true;
  using terminal = openTerminal();
  return terminal !== undefined;
}

/** Asks on stderr. Deno's own `confirm` writes to stdout, which may be JSON or a pipe. */
export function confirm(question: string): boolean {
  using terminal = Deno.stdin.isTerminal() ? undefined : openTerminal();
  writeErr(`${question} [y/N] `);
  const line = new Uint8Array(256), length = (terminal ?? Deno.stdin).readSync(line) ?? 0;
  return /^\s*y(es)?\s*$/i.test(new TextDecoder().decode(line.subarray(0, length)));
}

/** One secret for each line of stdin, which a terminal does not show. A private key's lines are one secret. */
export function readSecrets(): string[] {
  const text = Deno.stdin.isTerminal() ? typedUnseen() : [...stdinText()].join("");
  const secrets = [...new Set(text.match(PRIVATE_KEY)?.map((line) => line.trim()))].filter(Boolean);
  if (!secrets.length) throw usageError("no secret was given", "Type one, pipe one in, or pass --scan.");
  return secrets;
}

function* stdinText(): Generator<string> {
  const buffer = new Uint8Array(1 << 14), decoder = new TextDecoder();
  for (let total = 0, length = Deno.stdin.readSync(buffer); length; length = Deno.stdin.readSync(buffer)) {
    total += length;
    if (total > MOST_BYTES) throw usageError("the input is over 1 MB, so it is not a list of secrets");
    yield decoder.decode(buffer.subarray(0, length), { stream: true });
  }
}

/** It reads up to an empty line, so that no line of a pasted key is left over for the shell. */
function typedUnseen(): string {
  const lines = [""];
  Deno.stdin.setRaw(true);
  try {
    writeErr("Type or paste each secret on a line of its own, then an empty line. Nothing is shown.\r\nSecret: ");
    for (const chunk of stdinText()) {
      for (const key of chunk.replaceAll("\r\n", "\n")) {
        const line = lines.pop()!, endsLine = key === "\r" || key === "\n";
        if (key === INTERRUPT) throw new PareError("cancelled", "cancelled: nothing was changed");
        if (key === END_OF_INPUT || (endsLine && !line)) return [...lines, line].join("\n");
        if (endsLine) {
          lines.push(line, "");
          writeErr("\r\nAnother, or Enter: ");
        } else lines.push(key === ERASE_LINE ? "" : ERASE.includes(key) ? line.replace(/.$/u, "") : line + key);
      }
    }
    return lines.join("\n");
  } finally {
    Deno.stdin.setRaw(false);
    writeErr("\n");
  }
}
