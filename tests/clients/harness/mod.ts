/**
 * The real clients as judges of a session. They are installed from npm on first use, and run against
 * a mock model with loopback alone, an empty environment, a scratch home and a dummy key.
 *
 * ```ts ignore
 * withClients("Claude Code resumes a trimmed session", async () => {
 *   using lab = new Lab("claude");
 *   const source = await lab.record(["one do:huge with:think", "two do:read do:edit", "three"]);
 *   const { new_path } = await pareJson(["trim", source], lab);
 *
 *   const { faults, promptsLost, answersLost } = await compare(source, new_path);
 *   assert.deepEqual([...faults, ...promptsLost, ...answersLost], []);
 *
 *   const request = await lab.resume(new_path);
 *   assert.deepEqual(request.errors, []);
 *   assert.match(request.text, /pare recall/);
 * });
 * ```
 *
 * | To | Call |
 * | --- | --- |
 * | Record a session, or add turns to one | `lab.record(prompts, session?)` |
 * | Resume a session where it lies, which adds a turn to it | `lab.resume(path)` |
 * | Resume a copy of any file | `replay(path, options?)` |
 * | Compare a fork with its source | `compare(source, fork)`, or `comparer(source)` for many forks |
 * | See what Codex displays | `codexHistory(path)` |
 * | See every request of a conversation | `lab.converse(prompts, session?)` |
 * | Run any command that needs the client | `lab.shell(script)` |
 *
 * Words in a prompt script the model: `do:bash`, `with:think` and the rest of mocks/anthropic_script.ts for Claude
 * Code, and `TOOL`, `REASON` and the rest of mocks/openai_script.ts for Codex and Pi. Each mock ignores the other's
 * words, so `"one do:bash TOOL"` suits all of `CLIENTS`. The prompt `/compact` compacts. The project, `lab.cwd`, holds
 * AGENTS.md, notes.txt and pixel.png. types.ts has the options and the shape of a request.
 *
 * @module
 */
export { compare, comparer, type Comparison } from "./compare.ts";
export { textsOf } from "./items.ts";
export { Lab, PROBE, type Resumed } from "./lab.ts";
export { codexHistory, replay } from "./replay.ts";
export { type ClientName, type ClientOptions, CLIENTS, type Item } from "./types.ts";
export { withClients } from "./with_clients.ts";
