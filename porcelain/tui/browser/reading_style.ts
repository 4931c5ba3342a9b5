import { parseObject } from "../../../plumbing/jsonl/json.ts";
import { join } from "../../../plumbing/storage/paths.ts";
import { makeStateFolder } from "../../../plumbing/storage/state_folder.ts";
import { stateFolder } from "../../../plumbing/storage/user_folders.ts";

const FILE = "reader.json";

/** How the reader shows every session. Its width outlasts the program, until the setting `readingWidth` changes. */
export class ReadingStyle {
  opensSteps = false;
  #width: number;

  constructor(readonly setting: number) {
    this.#width = setting;
    try {
      const saved = parseObject(Deno.readTextFileSync(join(stateFolder(), FILE)));
      if (saved?.setting === setting && typeof saved.width === "number" && saved.width > 1) this.#width = saved.width;
    } catch { /* no width was ever chosen */ }
  }

  get width(): number {
    return this.#width;
  }

  set width(width: number) {
    this.#width = width;
    try {
      Deno.writeTextFileSync(join(makeStateFolder(), FILE), JSON.stringify({ width, setting: this.setting }));
    } catch { /* it then lasts until the program ends */ }
  }
}
