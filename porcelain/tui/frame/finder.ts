import type { App } from "./app.ts";
import type { Binding } from "./screen.ts";
import { SearchBox } from "./search_box.ts";

/** A sequence of texts with a current position. */
export interface Searchable {
  count(): number;
  text(position: number): string;
  position(): number;
  show(position: number): void;
  /** Remembers the view, and returns the way back to it. */
  bookmark(): () => void;
}

/** A search gives way to the keyboard this often. */
const SLICE_MS = 1;

/** Search as you type, with `n` and `N`. It reads in slices, so that typing stays quick in a session of any size. */
export class Finder {
  readonly box: SearchBox = new SearchBox({
    change: () => void (this.#typed = this.#seekFromStart().catch((error) => this.app.complain(error))),
    accept: async () => this.#report(await this.#typed),
    cancel: () => {
      this.#run++;
      this.#start.restore();
    },
  });
  readonly bindings: Binding[] = [
    { keys: ["/"], help: "Search the whole text", hint: "search", run: () => this.#open() },
    { keys: ["n"], help: "Next match", run: () => this.#again(1) },
    { keys: ["N"], help: "Previous match", run: () => this.#again(-1) },
  ];
  #start = { position: 0, restore: (): void => {} };
  #typed: Promise<boolean | void> | undefined;
  /** Counts searches, so that one that is overtaken stops. */
  #run = 0;

  constructor(readonly app: App, readonly texts: Searchable) {}

  #open(): Promise<void> {
    this.#start = { position: this.texts.position(), restore: this.texts.bookmark() };
    return this.box.open();
  }

  async #seekFromStart(): Promise<boolean> {
    const found = await this.#seek(this.#start.position, 1, this.#start.restore);
    this.app.draw();
    return found;
  }

  async #again(direction: number): Promise<void> {
    if (!this.box.pattern) return this.app.say("Press / to search.");
    this.#report(await this.#seek(this.texts.position() + direction, direction));
  }

  #report(found: boolean | void): void {
    if (!found && this.box.text) this.app.say(`No match for "${this.box.text}".`);
  }

  /** Goes round once from `from`. `beforeShowing` is called before the outcome is shown. */
  async #seek(from: number, direction: number, beforeShowing?: () => void): Promise<boolean> {
    const run = ++this.#run, { texts, box: { pattern } } = this, count = pattern ? texts.count() : 0;
    for (let step = 0, deadline = 0; step < count; step++) {
      if (performance.now() > deadline) {
        await new Promise((resolve) => setImmediate(resolve));
        if (run !== this.#run) return false;
        deadline = performance.now() + SLICE_MS;
      }
      const position = (from + direction * step + count) % count;
      if (texts.text(position).search(pattern!) < 0) continue;
      beforeShowing?.();
      texts.show(position);
      return true;
    }
    beforeShowing?.();
    return false;
  }
}
