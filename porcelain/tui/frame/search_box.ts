import type { Input } from "@earendil-works/pi-tui/dist/components/input.js";
import { plainLine } from "../../output/plain.ts";
import { cyan } from "../../output/style.ts";
import { patternOf } from "./layout.ts";

interface SearchHandlers {
  /** The text has changed. */
  change?(): unknown;
  /** Enter was pressed. */
  accept?(): unknown;
  /** Escape was pressed, and the text is empty again. */
  cancel?(): unknown;
}

// pi-tui brackets the character under the cursor for a renderer of its own.
// deno-lint-ignore no-control-regex
const FAKE_CURSOR = /\x1b_pi:\/?fc\x07/g;

/** The line that `/` opens, with a shell's editing keys. Its text outlasts it, for highlighting and for `n`. */
export class SearchBox {
  text = "";
  pattern: RegExp | undefined;
  #input: Input | undefined;

  constructor(readonly handlers: SearchHandlers, readonly prompt = "/") {}

  get isOpen(): boolean {
    return this.#input !== undefined;
  }

  async open(text = ""): Promise<void> {
    const { Input } = await import("@earendil-works/pi-tui/dist/components/input.js");
    this.#input = Object.assign(new Input({ prompt: cyan(this.prompt) }), { focused: true });
    this.#input.setValue(text);
    this.setText(text);
  }

  clear(): void {
    this.#input = undefined;
    this.setText("");
  }

  press(key: string | undefined, sequence: string): unknown {
    if (key === "enter") {
      this.#input = undefined;
      return this.handlers.accept?.();
    }
    if (key === "escape" || (key === "backspace" && !this.#input!.getValue())) {
      this.clear();
      return this.handlers.cancel?.();
    }
    this.#input!.handleInput(sequence);
    const text = plainLine(this.#input!.getValue());
    if (text === this.text) return;
    this.setText(text);
    return this.handlers.change?.();
  }

  draw(columns: number): string {
    return this.#input!.render(columns)[0].replace(FAKE_CURSOR, "");
  }

  setText(text: string, pattern: RegExp | undefined = patternOf(text)): void {
    this.text = text;
    this.pattern = pattern;
  }
}
