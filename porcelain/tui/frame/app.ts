import { parseKey } from "@earendil-works/pi-tui/dist/keys.js";
import { PareError } from "../../../plumbing/errors.ts";
import { clip, widthOf, wrapStyled } from "../../output/columns.ts";
import { plainLine } from "../../output/plain.ts";
import { cyan, dim, red, yellow } from "../../output/style.ts";
import { fill, spread } from "./layout.ts";
import { type Binding, keyName, type Screen } from "./screen.ts";
import { CURSOR, type Size, Terminal } from "./terminal.ts";

const IS_WINDOWS = Deno.build.os === "windows";
const FATAL_SIGNALS: readonly Deno.Signal[] = IS_WINDOWS ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
/** These keys reach the list behind an open search box. */
const PASS_SEARCH = new Set(["up", "down", "ctrl+n", "ctrl+p", "pageUp", "pageDown"]);

/** Something to do on the ordinary screen, once the terminal is restored. */
type Epilogue = () => unknown;

/** A stack of screens on the terminal. The terminal is restored however the program ends. */
export class App {
  readonly terminal: Terminal = new Terminal((input) => this.#enqueue(input), () => this.#interrupt());
  readonly #screens: Screen[] = [];
  readonly #epilogues: Epilogue[] = [];
  readonly #ended = Promise.withResolvers<void>();
  readonly #inputs: string[] = [];
  /** Set while keys are being handled. */
  #working: Promise<void> | undefined;
  #status = "";
  #isOver = false;
  readonly #commonKeys: readonly Binding[] = [
    { keys: ["?"], help: "These keys", run: () => this.#help() },
    { keys: ["ctrl+l"], help: "Redraw", run: () => this.terminal.forget() },
    ...IS_WINDOWS ? [] : [{ keys: ["ctrl+z"], help: "Suspend", run: () => this.#suspend() }],
    { keys: ["ctrl+c"], help: "Quit, writing nothing", run: () => this.quit() },
  ];

  /** Shows `first` until the last screen has gone, and then runs the epilogues. */
  async run(first: Screen): Promise<void> {
    const interrupt = (): void => this.#interrupt(), resize = (): void => this.repaint();
    const fail = (event: Event): void => {
      event.preventDefault();
      this.#ended.reject(event instanceof ErrorEvent ? event.error : (event as PromiseRejectionEvent).reason);
    };
    const listening = new AbortController(), { signal } = listening;
    for (const type of ["error", "unhandledrejection"]) addEventListener(type, fail, { signal });
    for (const name of FATAL_SIGNALS) Deno.addSignalListener(name, interrupt);
    Deno.addSignalListener("SIGWINCH", resize);
    try {
      this.push(first);
      this.terminal.open(() => this.repaint());
      await this.#ended.promise;
    } finally {
      this.quit();
      // A fork that is being written either lands and is reported, or is cleared away.
      await this.#working;
      listening.abort();
      for (const name of FATAL_SIGNALS) Deno.removeSignalListener(name, interrupt);
      Deno.removeSignalListener("SIGWINCH", resize);
      while (this.#screens.length) this.#screens.pop()!.dispose?.();
    }
    for (const epilogue of this.#epilogues) await epilogue();
  }

  /** The number of screens that are open. */
  get depth(): number {
    return this.#screens.length;
  }

  isShowing(screen: Screen): boolean {
    return this.#screens.at(-1) === screen;
  }

  push(screen: Screen): void {
    this.#screens.push(screen);
  }

  /** Closes screens until `depth` are left. With none left, the app ends. */
  pop(depth: number = this.depth - 1): void {
    while (this.depth > depth) this.#screens.pop()!.dispose?.();
    if (this.depth) this.#screens.at(-1)!.reveal?.();
    else this.quit();
  }

  /** Puts `screen` in the place of the top `count` screens. */
  replace(count: number, screen: Screen): void {
    for (const old of this.#screens.splice(-count, count, screen)) old.dispose?.();
  }

  quit(): void {
    this.#isOver = true;
    this.terminal.close();
    this.#ended.resolve();
  }

  afterwards(epilogue: Epilogue): void {
    this.#epilogues.push(epilogue);
  }

  /** Puts a message on the status line until the next key. */
  say(message: string): void {
    this.#status = yellow(plainLine(message));
  }

  complain(error: unknown): void {
    if (!(error instanceof PareError)) return this.#ended.reject(error);
    this.#status = complaint(error);
  }

  /** Names some slow work on the status line while it runs. */
  async during<T>(activity: string, work: () => T | Promise<T>): Promise<T> {
    const status = this.#status = dim(`${activity}…`);
    this.draw();
    try {
      return await work();
    } finally {
      if (this.#status === status) this.#status = "";
      this.terminal.forget();
    }
  }

  repaint(): void {
    this.terminal.forget();
    this.draw();
  }

  /** Keys are followed by a draw. Anything else that changes a screen calls this. */
  draw(): void {
    const screen = this.#screens.at(-1);
    if (!screen || this.#isOver) return;
    const { columns, rows } = this.terminal.size, footer = this.#footer(screen, columns);
    const body = fill(bodyOf(screen, { columns, rows: rows - footer.length }), rows - footer.length);
    const [before, after] = footer[0].split(CURSOR);
    const lines = [...body, ...footer.map((line) => line.replace(CURSOR, ""))].map((line) => clip(line, columns));
    this.terminal.draw(lines, after === undefined ? undefined : [rows - 1, widthOf(before)]);
  }

  #footer({ search, bindings }: Screen, columns: number): string[] {
    if (search?.isOpen) return [` ${search.draw(columns - 1)}`];
    if (this.#status) return wrapStyled(this.#status, columns - 2).map((line) => ` ${line}`);
    const hintOf = (key: string, hint: string): string => `${cyan(keyName(key))} ${dim(hint)}`;
    const hints = new Map<string, string>(), help = `${hintOf("?", "keys")} `;
    for (const { keys: [key], hint } of bindings) if (hint) hints.getOrInsert(key, hintOf(key, hint));
    const shown = [...hints.values()];
    // The last hint is the way out, so the ones before it give way first.
    while (shown.length > 1 && widthOf(` ${shown.join("  ")}  ${help}`) > columns) shown.splice(-2, 1);
    return [spread(` ${shown.join("  ")}`, help, columns)];
  }

  #enqueue(input: string): void {
    if (parseKey(input) === "ctrl+c") return this.quit();
    this.#inputs.push(input);
    this.#working ??= this.#work().catch(this.#ended.reject);
  }

  /** Keys that arrive together, as when one is held down, are drawn once. */
  async #work(): Promise<void> {
    await Promise.resolve();
    while (this.#inputs.length && !this.#isOver) {
      this.#status = "";
      try {
        await this.#press(this.#inputs.shift()!);
      } catch (error) {
        this.complain(error);
      }
    }
    this.#working = undefined;
    this.draw();
  }

  #press(input: string): unknown {
    const { search, bindings } = this.#screens.at(-1)!, key = parseKey(input);
    if (search?.isOpen && !PASS_SEARCH.has(key ?? "")) return search.press(key, input);
    return [...bindings, ...this.#commonKeys].find(({ keys }) => keys.includes(key ?? ""))?.run();
  }

  async #help(): Promise<void> {
    const { helpScreen } = await import("./pager.ts");
    this.push(helpScreen(this, this.#screens.at(-1)!, this.#commonKeys));
  }

  #suspend(): void {
    this.terminal.close();
    // The whole process group stops here, as it would outside raw mode, and goes on at `fg`.
    Deno.kill(0, "SIGTSTP");
    this.terminal.open(() => this.repaint());
  }

  #interrupt(): void {
    Deno.exitCode = 1;
    this.quit();
  }
}

function complaint({ message, hint }: PareError): string {
  return red(plainLine(`${message}. ${hint ?? ""}`));
}

/** A session's file can be replaced while it is shown. The keys that lead back then still work. */
function bodyOf(screen: Screen, size: Size): string[] {
  try {
    return screen.draw(size);
  } catch (error) {
    if (!(error instanceof PareError)) throw error;
    return ["", ...wrapStyled(complaint(error), size.columns - 2).map((line) => ` ${line}`)];
  }
}
