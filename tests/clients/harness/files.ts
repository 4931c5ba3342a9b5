import { dirname } from "node:path";

/** The process that runs a job starts hundreds of times, and `node:fs` would add half to what a start costs. */
export function exists(path: string): boolean {
  try {
    Deno.statSync(path);
    return true;
  } catch {
    return false;
  }
}

export function writeFile(path: string, content: string | Uint8Array): string {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeFileSync(path, typeof content === "string" ? new TextEncoder().encode(content) : content);
  return path;
}

/** The lines of a file that parse: sessions under test may be damaged. */
export function readRecords(path: string) {
  return Deno.readTextFileSync(path).split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line.trim()) ?? {}];
    } catch {
      return [];
    }
  });
}
