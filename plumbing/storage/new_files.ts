import { fileError, onFile } from "../errors.ts";
import { type AtomicFile, existsError, removeQuietly } from "./atomic_file.ts";
import { dirname, exists } from "./paths.ts";

/** Folders and files that go again when it is disposed of, unless they were kept. */
export class NewFiles {
  #made: string[] = [];

  /** Makes a folder and its missing parents, for their owner alone. */
  folder(path: string): void {
    if (exists(path)) return;
    this.folder(dirname(path));
    try {
      Deno.mkdirSync(path, { mode: 0o700 });
      this.#made.push(path);
    } catch (error) {
      // Another pare may have made it meanwhile.
      if (!exists(path)) throw fileError("create", path, error);
    }
  }

  copy(from: string, to: string): void {
    if (exists(to)) throw existsError(to);
    this.folder(dirname(to));
    this.#made.push(to);
    try {
      Deno.copyFileSync(from, to);
    } catch (error) {
      // A running agent removes some of its files as it goes.
      if (exists(from)) throw fileError(`copy ${from} to`, to, error);
    }
  }

  write(path: string, text: string): void {
    if (exists(path)) throw existsError(path);
    this.#made.push(path);
    onFile("write", path, () => Deno.writeTextFileSync(path, text, { createNew: true, mode: 0o600 }));
  }

  publish(file: AtomicFile): void {
    file.publish();
    this.#made.push(file.path);
  }

  keep(): void {
    this.#made = [];
  }

  [Symbol.dispose](): void {
    for (const path of this.#made.reverse()) removeQuietly(path);
  }
}
