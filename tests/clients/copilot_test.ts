import assert from "node:assert/strict";
import { dirname } from "node:path";
import { readSession } from "../../mod.ts";
import { DAMAGES, installEvents, RARE_EVENTS } from "../plumbing/agents/copilot/sessions.ts";
import { sent } from "../support/forks.ts";
import { locate } from "../support/inspect.ts";
import { pareJson } from "../support/run_pare.ts";
import { compare, Lab, textsOf, withClients } from "./harness/mod.ts";

withClients("Copilot CLI resumes a trim of its own session, and goes on with it by its name", async () => {
  using lab = new Lab("copilot");
  const source = await lab.record([
    "one with:think do:huge=3000 do:parallel do:agent",
    "two with:think do:read=pixel.png do:edit do:fail do:bash",
  ]);
  const { new_path, new_session_id } = await pareJson(["trim", source, "--keep", "1"], lab);
  const { faults, answersLost, promptsLost, before, after } = await compare(source, new_path);
  assert.deepEqual([...faults, ...promptsLost, ...answersLost], []);
  assert.ok(after.text.length < before.text.length / 2);
  assert.match(textsOf(after, "call")[0], /^bash .*pare recall/);

  const { title } = (await pareJson(["list", "--all"], lab)).find(({ session_id }) => session_id === new_session_id);
  const { failure, requests } = await lab.shell(`copilot --resume='${title}' -p three`);
  assert.deepEqual([failure, requests[0].errors], [undefined, []]);
  assert.match(Deno.readTextFileSync(new_path), /Answer to three/);
  assert.match(Deno.readTextFileSync(`${dirname(new_path)}/workspace.yaml`), new RegExp(`^cwd: .?${lab.cwd}`, "m"));
});

withClients("Copilot CLI sends what pare says that it sends, before and after each edit", async () => {
  using lab = new Lab("copilot");
  const source = installEvents(lab.home, RARE_EVENTS);
  const marked = (text: string) => text.match(/MARK_\w+/g);
  const { index } = await locate(source, "MARK_firstPrompt");
  for (const edit of [["trim", source, "--keep", "0"], ["delete", source, "--indices", String(index)], undefined]) {
    const path = edit ? (await pareJson(edit, lab)).new_path : source;
    const expected = sent(await readSession(path)).join("\n"), { errors, text } = await lab.resume(path);
    assert.deepEqual([errors, marked(text).sort()], [[], marked(expected).sort()]);
  }
});

withClients("Copilot CLI refuses a damaged session, and resumes its repair", async () => {
  using lab = new Lab("copilot");
  const damaged = installEvents(lab.home, RARE_EVENTS, (events) => DAMAGES.forEach(({ change }) => change(events)));
  const { new_path } = await pareJson(["repair", damaged], lab);
  assert.equal((await lab.resume(damaged)).sent, false);
  const { errors, text } = await lab.resume(new_path);
  assert.deepEqual(errors, []);
  assert.match(text, /MARK_summary[^]*MARK_lastAnswer/);
});
