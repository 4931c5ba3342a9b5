import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { scratch } from "../../support/scratch.ts";
import { DRIVERS } from "./drivers/drivers.ts";
import { installClients, installPackage } from "./install_clients.ts";
import { isolate } from "./isolate.ts";
import { textsOf } from "./items.ts";
import type { ClientName, ClientOptions, Conversation, ModelRequest } from "./types.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** The prompt that follows a resume. It is the last prompt of the request. */
export const PROBE = "probe after resume";

/** The first request after a resume. */
export interface Resumed extends ModelRequest {
  /** If not, `errors` has what the client said. */
  sent: boolean;
  /** The client asked for a summary before it sent the prompt. */
  compactedFirst: boolean;
  /** The texts of all items, for `includes` and `match`. */
  text: string;
}

/** One client with a scratch home and project. It is also the options for `pare()`, which then sees the same. */
export class Lab {
  readonly home = scratch();
  readonly cwd = this.home.join("project");

  constructor(readonly client: ClientName, readonly options: ClientOptions = {}) {
    this.reset();
  }

  /** Starts afresh at the same paths. */
  reset(): void {
    Deno.removeSync(this.home.path, { recursive: true });
    this.home.write("project/AGENTS.md", "Project rule: be brief.\n");
    this.home.write("project/notes.txt", "alpha\nbeta\n");
    this.home.write("project/pixel.png", Buffer.from(PIXEL, "base64"));
  }

  /** Copies a session file to where the client keeps its own, and returns the copy's path. */
  install(file: string): string {
    return DRIVERS[this.client].install(file, this.home.path, this.cwd);
  }

  /** Sends prompts to a new session, or to `session`, and reports all that happened. */
  converse(prompts: string[], session?: string, more?: ClientOptions): Promise<Conversation> {
    const { client, cwd: project } = this, options = { ...this.options, ...more };
    return isolate({ client, programs: this.#programs(), home: this.home.path, project, session, prompts, options });
  }

  /** Runs a bash script beside the mock, with the client on the PATH: to install into it, or to drive it in tmux. */
  shell(script: string, more?: ClientOptions): Promise<Conversation> {
    const { client, cwd: project } = this, options = { ...this.options, ...more };
    return isolate({ client, programs: this.#programs(), home: this.home.path, project, prompts: [], script, options });
  }

  /** Sends prompts to a new session, or to `session`, and returns its file. Fails unless every request was valid. */
  async record(prompts: string[], session?: string): Promise<string> {
    const { path, failure, requests } = await this.converse(prompts, session);
    assert.deepEqual([...requests.flatMap(({ errors }) => errors), ...failure ? [failure] : []], []);
    return path!;
  }

  /** Resumes a session of this home where it lies, as its user would. The client adds a turn to the file. */
  async resume(session: string, more?: ClientOptions): Promise<Resumed> {
    const { failure, requests: [first] } = await this.converse([PROBE], session, more);
    const request = first ?? { errors: [`nothing was sent: ${failure}`], items: [], body: {} };
    const compactedFirst = !!first && !textsOf(first, "prompt").at(-1)?.trimEnd().endsWith(PROBE);
    return { ...request, sent: !!first, compactedFirst, text: request.items.map(({ text }) => text).join("\n") };
  }

  #programs() {
    const { npm } = DRIVERS[this.client];
    return { ...installClients(), own: npm && installPackage(npm.name, npm.version) };
  }

  [Symbol.dispose](): void {
    this.home[Symbol.dispose]();
  }
}
