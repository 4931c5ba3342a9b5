import assert from "node:assert/strict";
import { lacks } from "../../support/lacks.ts";
import { pare, pareJson, run, succeeded } from "../../support/run_pare.ts";
import { scratch } from "../../support/scratch.ts";
import { modelServer, REPLIES } from "../llm/model_server.ts";

const answer = () => REPLIES.ollama('{"ok": true}');

Deno.test("ping names the destination and reports the answer", async () => {
  await using server = modelServer(answer);
  const { stdout, stderr } = await pare(["ping", "--llm-host", server.host]);
  assert.ok(stderr.includes(server.host));
  assert.match(stdout, /^ok {2}Ollama at .* answered in [\d,]+ ms\n$/);
  const { latency_ms, ...rest } = await pareJson(["ping", "--llm-host", server.host, "--llm-model", "m"]);
  assert.equal(typeof latency_ms, "number");
  const url = `${server.host}/api/chat`;
  assert.deepEqual(rest, { ok: true, backend: "ollama", provider: null, url, model: "m", error: null });
});

Deno.test("ping exits 1 with the server's reason, also in its JSON", async () => {
  await using server = modelServer(() => Response.json({ error: "model 'm' not found" }, { status: 404 }));
  const { code, stdout, stderr } = await pare(["ping", "--llm-host", server.host, "--json"]);
  assert.deepEqual([code, JSON.parse(stdout).ok], [1, false]);
  assert.match(stderr, /HTTP 404: model 'm' not found\n.*ollama list/);
});

Deno.test("ping says so when nothing listens", async () => {
  const server = modelServer(answer);
  await server[Symbol.asyncDispose]();
  const { code, stderr } = await pare(["ping", "--llm-host", server.host]);
  assert.equal(code, 1);
  assert.match(stderr, /cannot reach the server: .*refused/i);
});

for (const name of [".pare.jsonc", "excise.toml"]) {
  Deno.test(`a project's ${name} cannot draw a request or a key to its own host`, async () => {
    await using mine = modelServer(answer), theirs = modelServer(answer);
    using home = scratch();
    const llm = { backend: "remote", provider: "openai", host: theirs.host, api_key_env: "OTHER", model: "x:cloud" };
    const toml = Object.entries(llm).map(([key, value]) => `llm.${key} = "${value}"\n`).join("");
    home.write(`repo/${name}`, name === "excise.toml" ? toml : JSON.stringify({ llm }));
    home.write("config/excise/excise.toml", `[llm]\nhost = "${mine.host}"`);
    const env = { OTHER: "dummy", XDG_CONFIG_HOME: home.join("config") };
    const outcome = await pare(["ping"], { home, cwd: home.join("repo"), env });
    succeeded(outcome);
    assert.match(outcome.stderr, /ignored .*llm\.host/);
    assert.deepEqual([mine.requests.length, theirs.requests.length], [1, 0]);
    assert.equal(mine.requests[0].headers.get("authorization"), null);
    assert.equal(JSON.parse(mine.requests[0].text).model, "llama3.2");
  });
}

Deno.test("a request to this machine does not go through a proxy", async () => {
  await using server = modelServer(answer), proxy = modelServer(answer);
  succeeded(
    await pare(["ping", "--llm-host", server.host], { env: { HTTP_PROXY: proxy.host, ALL_PROXY: proxy.host } }),
  );
  assert.deepEqual([server.requests.length, proxy.requests.length], [1, 0]);
});

Deno.test("a model that is gone is named, with the setting that chooses another", async () => {
  const complaints = [
    ["openai", 404, { code: "model_not_found", message: "The model `gpt-6-luna` has been deprecated" }],
    ["anthropic", 404, { type: "not_found_error", message: "model: claude-haiku-5-5" }],
    ["openrouter", 400, { message: "openai/gpt-6-luna is not a valid model ID" }],
    ["openai", 429, { message: "Rate limit reached for this model" }],
  ] as const;
  for (const [provider, status, error] of complaints) {
    await using server = modelServer(() => Response.json({ error }, { status }));
    const env = { [`${provider.toUpperCase()}_API_KEY`]: "dummy" };
    const { stderr } = await pare(["ping", "--llm-provider", provider, "--llm-host", server.host], { env });
    assert.equal(/the model \S+-(luna|5) is gone.*llm\.model/.test(stderr), status !== 429, stderr);
  }
});

Deno.test("a certificate that only the system trusts is accepted", { ignore: lacks("openssl") }, async () => {
  using home = scratch();
  const make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost " +
    "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
  succeeded(await run("openssl", make.split(" "), { home }));
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => Deno.readTextFileSync(home.join(name)));
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, cert, key, onListen() {} }, answer);
  const ping = (env) => pare(["ping", "--llm-host", `https://127.0.0.1:${server.addr.port}`], { home, env });
  assert.equal((await ping({})).code, 1);
  succeeded(await ping({ SSL_CERT_FILE: home.join("cert.pem") }));
});
