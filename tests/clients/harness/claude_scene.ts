// Plays a scene against one long-lived Claude Code, inside a lab's namespace. A scene can act while the model is at work,
// since each request passes a gate on its way to the mock.
import { jsonLines } from "./drivers/json_lines.ts";
import type { Lab } from "./lab.ts";

const SUMMARY_WORDS = "Respond with TEXT ONLY";
const FLAGS = "--permission-mode default --allowedTools Bash,Read,Write,Edit,Agent,Skill".split(" ");
const STREAMS = "-p --input-format stream-json --output-format stream-json --verbose".split(" ");
const POLL_MS = 25;
/** The client itself gives up on a mod's call after a minute, and a scene that waits for that has to fail. */
const PATIENCE_MS = 55_000;

/** Runs `scene(stage, input)`, which can use nothing else, and adds what it returns to the conversation as `result`. */
export async function playInClaude(lab: Lab, scene, input?: unknown) {
  const file = lab.home.write(
    "scene.js",
    `import { stage } from "${import.meta.url}";
    const result = await (${scene})(stage(), ${JSON.stringify(input)});
    console.log("RESULT " + JSON.stringify(result ?? null));
    Deno.exit(0);`,
  );
  const run = await lab.shell(`DENO_NO_UPDATE_CHECK=1 '${Deno.execPath()}' run -A --no-config --no-lock '${file}'`);
  if (run.failure) throw new Error(run.output);
  return { ...run, result: JSON.parse(/^RESULT (.*)/m.exec(run.output!)![1]) };
}

/** Stands between the client and the mock, and tells requests apart by their last user message. */
function gate() {
  const mock = Deno.env.get("ANTHROPIC_BASE_URL");
  const holds = [], refusals = { status: 0, count: 0 }, bodies: string[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request, served) => {
    if (request.method !== "POST") return new Response(null, { status: 404 });
    const body = await request.text(), { messages = [], tools } = JSON.parse(body);
    const last = tools?.length ? JSON.stringify(messages.findLast(({ role }) => role === "user")) : "";
    bodies.push(body);
    if (refusals.status && last.includes(SUMMARY_WORDS)) {
      refusals.count++;
      return Response.json({ type: "error", error: { type: "api_error", message: "scripted" } }, refusals);
    }
    const at = holds.findIndex(({ words }) => last.includes(words)), [held] = at < 0 ? [] : holds.splice(at, 1);
    held?.arrival.resolve();
    await held?.release.promise;
    const response = await fetch(mock + new URL(request.url).pathname, { method: "POST", body });
    served.completed.then(held?.answer.resolve);
    return response;
  });
  Deno.env.set("ANTHROPIC_BASE_URL", `http://127.0.0.1:${server.addr.port}`);
  /** Stops the next request that ends in these words, until it is released. That resolves once it is answered. */
  function hold(words: string) {
    const arrival = Promise.withResolvers(), release = Promise.withResolvers(), answer = Promise.withResolvers();
    holds.push({ words, arrival, release, answer });
    return {
      arrived: arrival.promise,
      release() {
        release.resolve(undefined);
        return answer.promise;
      },
    };
  }
  return {
    hold,
    holdSummary: () => hold(SUMMARY_WORDS),
    /** Answers every request for a summary with this status, and counts them. */
    refuseSummaries: (status: number) => Object.assign(refusals, { status }),
    latestRequest: () => bodies.at(-1),
  };
}

async function until(test: () => unknown, describe = () => `${test}`): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !await test();) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${describe()}`);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

function inTime<T>(work: Promise<T>): Promise<T> {
  const late = new Promise<never>((_, reject) => setTimeout(reject, PATIENCE_MS, new Error("the client is stuck")));
  late.catch(() => {});
  return Promise.race([work, late]);
}

/** A headless client. */
function open(...args: string[]) {
  const options = { args: [...STREAMS, ...FLAGS, ...args], stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  const io = jsonLines(new Deno.Command("claude", options).spawn());
  const send = (content: string | object[]) => io.send({ type: "user", message: { role: "user", content } });
  const ended = async () => (await inTime(io.next(({ type }) => type === "result"))).result;
  return {
    send,
    ended,
    /** `/pare trim` and `/pare undo` end twice, as each runs `/compact`. */
    async say(content: string) {
      await send(content);
      if (/^\/pare (trim|undo)/.test(content)) await ended();
      return ended();
    },
    /** The next line that pare shows. */
    told: async () => (await io.next(({ subtype }) => subtype === "ui_log")).text,
    quit: () => inTime(io.close()),
  };
}

/** A client in a terminal. */
async function openTerminal(...args: string[]) {
  const home = Deno.env.get("HOME"), projects = { [Deno.cwd()]: { hasTrustDialogAccepted: true } };
  const known = { hasCompletedOnboarding: true, theme: "dark", customApiKeyResponses: { approved: ["dummy"] } };
  Deno.writeTextFileSync(`${home}/.claude/.claude.json`, JSON.stringify({ ...known, projects }));
  const tmux = (...words: string[]) => {
    const command = new Deno.Command("tmux", { args: ["-u", "-S", `${home}/tmux`, "-f", "/dev/null", ...words] });
    return new TextDecoder().decode(command.outputSync().stdout);
  };
  const screen = () => tmux("capture-pane", "-p", "-J"),
    sees = (pattern) => until(() => pattern.test(screen()), screen);
  const press = (...keys: string[]) => tmux("send-keys", ...keys);
  tmux("new-session", "-d", "-x", "130", "-y", "50", "claude", ...FLAGS, ...args);
  await sees(/^❯/m);
  return {
    screen,
    sees,
    press,
    async type(text: string) {
      press("-l", text);
      await until(() => screen().split("\n").findLast((line) => line.startsWith("❯"))?.includes(text), screen);
      press("Enter");
    },
    closed: () => until(() => !screen()),
  };
}

export function stage() {
  const steps = (count: number) => `with:steps=${count} with:think`;
  const calling = (name: string, input: object) =>
    `do:call=${btoa(JSON.stringify([{ name, input }])).replaceAll("+", "-").replaceAll("/", "_")}`;
  return { ...gate(), open, openTerminal, until, steps, calling };
}
