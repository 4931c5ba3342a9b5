import { fileError, PareError } from "../../plumbing/errors.ts";
import type { Part } from "../../plumbing/model/block.ts";
import { ageOf, folderEntries, join, statOf } from "../../plumbing/storage/paths.ts";

const KEPT_MS = 60 * 60 * 1000;

/**
 * Writes an image where an agent can read it, and gives the path. That is in the temporary folder, the one place that
 * agents' sandboxes let a command write. The same image gets the same name, and old ones are removed.
 */
export function saveImage({ mediaType, base64 }: NonNullable<Part["image"]>): string {
  const folder = privateFolder(), bytes = Uint8Array.fromBase64(base64.replace(/[^\w+/]/g, ""));
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");
  const path = join(folder, `${hash.slice(0, 16)}.${/\/(\w{1,5})$/.exec(mediaType)?.[1] ?? "bin"}`);
  try {
    for (const { name } of folderEntries(folder)) {
      const old = join(folder, name);
      if (ageOf(old) > KEPT_MS) Deno.removeSync(old);
    }
    Deno.writeFileSync(path, bytes, { mode: 0o600 });
  } catch (error) {
    throw fileError("write", path, error);
  }
  return path;
}

function privateFolder(): string {
  const user = Deno.uid(),
    folder = join(process.getBuiltinModule("node:os").tmpdir(), `pare-recall-${user ?? "images"}`);
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw fileError("write", folder, error);
  }
  const info = statOf(folder);
  if (info?.isDirectory && info.uid === user) return folder;
  throw new PareError(
    "file",
    `cannot write ${folder}: it belongs to someone else`,
    "Set TMPDIR to a folder of your own.",
  );
}
