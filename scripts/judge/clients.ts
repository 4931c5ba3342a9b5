import { basename, extname, join } from "pathe";
import { countTokens } from "../../plumbing/tokens/count_tokens.ts";

/** One part of a request to a model. */
export interface Item {
  readonly kind: string;
  readonly text: string;
}

interface Request {
  readonly items: readonly Item[];
}

export interface Comparison {
  readonly before: Request;
  readonly after: Request;
  readonly faults: readonly string[];
  readonly promptsLost: readonly string[];
  readonly answersLost: readonly string[];
}

interface Lab extends Disposable {
  readonly client: string;
  readonly home: { readonly path: string };
  install(file: string): string;
  record(prompts: readonly string[], session: string): Promise<string>;
  resume(session: string): Promise<Request>;
}

/** What these scripts use of the tests' harness, which has no types. */
interface Harness {
  compare(source: string, fork: string): Promise<Comparison>;
  labFor(file: string, options?: { readonly summary?: string }): Lab;
  setUp(lab: Lab): Promise<void>;
  pareJson(args: readonly string[], lab: Lab): Promise<{ readonly new_path: string | null }>;
}

const MODULES = ["clients/harness/mod.ts", "clients/harness/replay.ts", "clients/compaction.ts", "support/run_pare.ts"];
const IMAGE_TOKENS = 1000;

async function loadHarness(): Promise<Harness> {
  const modules = await Promise.all(MODULES.map((path) => import(import.meta.resolve(`../../tests/${path}`))));
  return Object.assign({}, ...modules);
}

/** What the real client sends after `command`, with pare set up. If it asks for a summary, the mock gives this one. */
export async function compactAndResume(file: string, command: string, summary?: string): Promise<Request> {
  const { labFor, setUp } = await loadHarness();
  using lab = labFor(file, { summary });
  await setUp(lab);
  return await lab.resume(await lab.record([command], lab.install(file)));
}

/** Trims a copy of a session with `dist/pare`, and has the real client resume both. */
export async function trimAndResume(file: string, flags: readonly string[]): Promise<Comparison & { agent: string }> {
  const { compare, labFor, pareJson } = await loadHarness();
  using lab = labFor(file);
  // Installing it for its client would change the folder that its paths are relative to.
  const source = join(lab.home.path, basename(file)), text = Deno.readTextFileSync(file);
  Deno.writeTextFileSync(source, text);
  const { new_path } = await pareJson(["trim", source, ...flags], lab);
  const changed = Deno.readTextFileSync(source) === text ? [] : ["the source was changed"];
  const comparison = await compare(source, new_path ?? source);
  return { ...comparison, agent: lab.client, faults: [...changed, ...comparison.faults] };
}

/** In cl100k. */
export function tokensOf(items: readonly Item[]): number {
  const encoder = new TextEncoder();
  const tokens = ({ kind, text }: Item): number => kind === "image" ? IMAGE_TOKENS : countTokens(encoder.encode(text));
  return items.reduce((sum, item) => sum + tokens(item), 0);
}

/** The given files, and those with one of the extensions under the given folders. */
export function filesIn(paths: readonly string[], ...extensions: string[]): string[] {
  return paths.flatMap((path) => {
    if (!Deno.statSync(path).isDirectory) return path;
    const entries = [...Deno.readDirSync(path)].filter(({ name, isDirectory }) =>
      isDirectory || extensions.includes(extname(name))
    );
    return filesIn(entries.map(({ name }) => join(path, name)).sort(), ...extensions);
  });
}

/** The arguments before `--`, and those after it. */
export function splitArguments(args: readonly string[]): [own: string[], passed: string[]] {
  const dashes = args.includes("--") ? args.indexOf("--") : args.length;
  return [args.slice(0, dashes), args.slice(dashes + 1)];
}
