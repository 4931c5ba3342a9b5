// Plays a scene against Pi, inside a lab's namespace. A scene can act while the model is at work, since each request
// passes a gate on its way to the mock.
import { jsonLines } from "./drivers/json_lines.ts";
import type { Lab } from "./lab.ts";

/** Runs `scene(stage, input)`, which can use nothing else, and adds what it returns to the conversation as `result`. */
export async function playInPi(lab: Lab, scene, input?: unknown) {
  const file = lab.home.write(
    "scene.js",
    `import { stage } from "${import.meta.url}";
    setTimeout(() => { throw new Error("the scene is stuck"); }, 90_000);
    const result = await (${scene})(stage(), ${JSON.stringify(input)});
    console.log("RESULT " + JSON.stringify(result ?? null));
    Deno.exit(0);`,
  );
  const run = await lab.shell(`DENO_NO_UPDATE_CHECK=1 '${Deno.execPath()}' run -A --no-config --no-lock '${file}'`);
  if (run.failure) throw new Error(run.output ?? run.failure);
  return { ...run, result: JSON.parse(/^RESULT (.*)/m.exec(run.output!)![1]) };
}

/** `hold(words)` stops the next request whose last item has those words. It gives `arrived`, `release` and `refuse`. */
function gate() {
  const path = `${Deno.env.get("PI_CODING_AGENT_DIR")}/models.json`, models = JSON.parse(Deno.readTextFileSync(path));
  const mock = new URL(models.providers.mock.baseUrl).origin, holds = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const body = await request.text(), last = JSON.stringify(JSON.parse(body).input.at(-1));
    const at = holds.findIndex(({ words }) => last.includes(words)), [held] = at < 0 ? [] : holds.splice(at, 1);
    held?.arrival.resolve();
    const status = await held?.verdict.promise;
    if (status) return Response.json({ error: { message: "scripted refusal" } }, { status });
    return fetch(mock + new URL(request.url).pathname, { method: "POST", body });
  });
  models.providers.mock.baseUrl = `http://127.0.0.1:${server.addr.port}/v1`;
  Deno.writeTextFileSync(path, JSON.stringify(models));
  return (words: string) => {
    const arrival = Promise.withResolvers(), verdict = Promise.withResolvers();
    holds.push({ words, arrival, verdict });
    return { arrived: arrival.promise, release: () => verdict.resolve(0), refuse: verdict.resolve };
  };
}

function open(session?: string) {
  const args = ["--mode", "rpc", "--provider", "mock", "--model", "mock-1", ...session ? ["--session", session] : []];
  const io = jsonLines(new Deno.Command("pi", { args, stdin: "piped", stdout: "piped", stderr: "piped" }).spawn());
  async function call(type: string, params = {}) {
    const id = crypto.randomUUID();
    await io.send({ id, type, ...params });
    const { success, error, data } = await io.next((message) => message.type === "response" && message.id === id);
    if (!success) throw new Error(`${type}: ${error}`);
    return data;
  }
  const settled = () => io.next(({ type }) => type === "agent_settled");
  return {
    call,
    settled,
    send: io.send,
    say: (message: string) => call("prompt", { message }).then(settled),
    /** The next line that pare shows. */
    told: async () => (await io.next(({ method }) => method === "notify")).message,
    /** Waits until pare's line in the footer matches. */
    status: (pattern: RegExp) => io.next(({ statusText = "" }) => pattern.test(statusText)),
    /** Quits, and gives the session's file. */
    async quit() {
      const { sessionFile } = await call("get_state");
      await io.close();
      return sessionFile;
    },
  };
}

export function stage() {
  const hold = gate();
  return { open, hold, holdSummary: () => hold("context checkpoint summary") };
}
