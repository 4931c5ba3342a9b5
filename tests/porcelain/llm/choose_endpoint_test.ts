import assert from "node:assert/strict";
import { parseHost } from "../../../plumbing/settings/parse_host.ts";
import { chooseEndpoint, describeEndpoint, readKey } from "../../../porcelain/llm/choose_endpoint.ts";

Deno.test("the default is Ollama on this machine, with no key", () => {
  const { url, keyVariable } = chooseEndpoint({}, { api_key_env: "MINE" });
  assert.deepEqual([url, keyVariable], ["http://localhost:11434/api/chat", undefined]);
});

Deno.test("a flag that changes the service leaves the other's host, model and key behind", () => {
  const openai = { provider: "openai", host: "https://example.com", model: "mine", api_key_env: "MINE" } as const;
  for (const flags of [{ llmProvider: "anthropic" }, { llmBackend: "ollama" }] as const) {
    assert.deepEqual(chooseEndpoint(flags, openai), chooseEndpoint(flags, {}));
  }
  const flags = { llmProvider: "openai" } as const;
  assert.deepEqual(chooseEndpoint(flags, { host: "http://localhost:11434", model: "mine" }), chooseEndpoint(flags, {}));
  assert.deepEqual(chooseEndpoint(flags, openai), chooseEndpoint({}, openai));
});

Deno.test("the remote backend is never guessed", () => {
  assert.throws(() => chooseEndpoint({ llmBackend: "remote" }, {}), /needs llm\.provider/);
});

Deno.test("a host may be written as any provider documents it", () => {
  const url = (host: string) => chooseEndpoint({ llmProvider: "openrouter", llmHost: parseHost(host) }, {}).url;
  for (const path of ["", "/", "/api", "/api/v1/", "/api/v1/chat/completions"]) {
    assert.equal(url(`example.com${path}`), "https://example.com/api/v1/chat/completions");
  }
  assert.equal(url("localhost:4000/v1"), "http://localhost:4000/v1/chat/completions");
});

Deno.test("an Ollama cloud model is announced as one", () => {
  assert.match(describeEndpoint(chooseEndpoint({ llmModel: "gpt-oss:120b-cloud" }, {})), /runs in its cloud/);
});

Deno.test("a key is withheld from plain http to another machine, and when it is malformed", () => {
  const read = (host: string, key: string) => {
    Deno.env.set("PARE_TEST_READ_KEY", key);
    return readKey(chooseEndpoint({}, { provider: "openai", host, api_key_env: "PARE_TEST_READ_KEY" }));
  };
  assert.equal(read("https://example.com", "dummy\r\n"), "dummy");
  assert.throws(() => read("http://example.com", "dummy"), /only over https/);
  assert.throws(() => read("https://example.com", "dum\nmy"), /characters that no key has/);
  Deno.env.delete("PARE_TEST_READ_KEY");
});
