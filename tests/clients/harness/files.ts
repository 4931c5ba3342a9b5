// The process that runs a job starts hundreds of times, and Node's modules would double what a start costs.

export const dirname = (path: string) => path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : ".";

export function basename(path: string, ending = ""): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return name.endsWith(ending) ? name.slice(0, name.length - ending.length) : name;
}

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
