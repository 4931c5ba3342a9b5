import { PareError } from "../errors.ts";
import { bytesAt, type ByteSource } from "../jsonl/byte_source.ts";

/** How files start, read as Latin-1, that hold a session in a form that no client reads. */
const FORMS: readonly [start: RegExp, form: string, remedy: string][] = [
  // deno-lint-ignore no-control-regex
  [/^(\xff\xfe|\xfe\xff|\{\x00|\x00\{)/, "UTF-16 text", "Convert it: iconv -f UTF-16 -t UTF-8 FILE > NEW.jsonl"],
  // deno-lint-ignore no-control-regex
  [/^\x1f\x8b/, "compressed with gzip", "Unpack it: gzip -dc FILE > NEW.jsonl"],
  [/^\x28\xb5\x2f\xfd/, "compressed with zstd", "Unpack it: zstd -dc FILE > NEW.jsonl"],
  // deno-lint-ignore no-control-regex
  [/^PK\x03\x04/, "a zip archive", "Unpack it first."],
  [/^(\xef\xbb\xbf)?\s*\{[ \t\r]*\n/, "pretty-printed JSON", "Put each record on one line: jq -c . FILE > NEW.jsonl"],
  [/^(\xef\xbb\xbf)?\s*\[\s*\{/, "one JSON array", "Put each record on one line: jq -c '.[]' FILE > NEW.jsonl"],
];

/** Throws an error that names the cause, if the file's first bytes show why its lines cannot be read. */
export function refuseKnownForms(source: ByteSource, path: string): void {
  const text = String.fromCharCode(...bytesAt(source, 0, 256)), found = FORMS.find(([start]) => start.test(text));
  if (!found) return;
  const [, form, remedy] = found;
  throw new PareError("unknown-format", `${path} is ${form}, and a session is one JSON record a line in UTF-8`, remedy);
}
