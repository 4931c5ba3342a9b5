import assert from "node:assert/strict";
import { loadLlmSettings, loadSettings } from "../../../plumbing/settings/load_settings.ts";
import { scratch } from "../../support/scratch.ts";

const USER = ".config/pare/config.jsonc", USER_TOML = ".config/excise/excise.toml";
const PROJECT = "repo/.pare.jsonc", PROJECT_TOML = "repo/excise.toml";

/** Loads the settings from `cwd` in a home that holds `files` and the repository `repo`. */
async function load(files: Record<string, string | Uint8Array>, cwd = "repo") {
  using home = scratch();
  home.write("repo/.git", "gitdir: elsewhere");
  for (const [name, content] of Object.entries(files)) home.write(name, content);
  const env = { HOME: home.path, USERPROFILE: home.path, XDG_CONFIG_HOME: home.join(".config") };
  const before = Deno.env.toObject();
  for (const [name, value] of Object.entries(env)) Deno.env.set(name, value);
  try {
    const settings = await loadSettings(home.mkdir(cwd)), { llm, warnings } = await loadLlmSettings(settings);
    return { ...settings, llm, warnings: [...settings.warnings, ...warnings], home: home.path };
  } finally {
    for (const name in env) name in before ? Deno.env.set(name, before[name]) : Deno.env.delete(name);
  }
}

Deno.test("with no file, an empty one or only comments, the defaults hold", async () => {
  for (const files of [{}, { [USER]: "" }, { [USER]: "// later\n" }] as Record<string, string>[]) {
    const { home: _, ...settings } = await load(files);
    assert.deepEqual(settings, {
      claude: {},
      readingWidth: 100,
      trim: {},
      compact: { share: 0.25, when: "pays", summary: true },
      llm: {},
      warnings: [],
    });
  }
});

Deno.test("a project overrides the user key by key, from any folder in it", async () => {
  const { trim, readingWidth } = await load({
    [USER]: '{"readingWidth": 72, "trim": {"keep": 3, "budget": "50k"}}',
    [PROJECT]: '{"trim.keep": 0, "trim": {"keepTools": ["Read"]}}',
  }, "repo/src/deep");
  assert.deepEqual(trim, { keep: 0, budget: 50_000, keepTools: ["Read"] });
  assert.equal(readingWidth, 72);
});

Deno.test("a file above the repository, or above a folder outside one, is not the project's", async () => {
  for (const cwd of ["repo", "loose"]) {
    assert.equal((await load({ ".pare.jsonc": '{"readingWidth": 40}' }, cwd)).readingWidth, 100);
  }
  assert.equal((await load({ "loose/.pare.jsonc": '{"readingWidth": 40}' }, "loose")).readingWidth, 40);
});

Deno.test("a BOM, CRLF, comments, trailing commas and UTF-16 change nothing", async () => {
  const text = '\ufeff// mine\r\n{\r\n\t"$schema": "x",\r\n\t"readingWidth": 60, /* narrow */\r\n}\r\n';
  for (const content of [text, new Uint8Array(Uint16Array.from(text, (c) => c.charCodeAt(0)).buffer)]) {
    assert.equal((await load({ [USER]: content })).readingWidth, 60);
  }
  assert.equal((await load({ [USER_TOML]: "\ufeff[llm]\r\ntop_n = 7\r\n" })).llm.top_n, 7);
});

Deno.test("folders expand ~, are relative to the file, and count once", async () => {
  const { claude, home } = await load({ [USER]: '{"claude": {"configDirs": ["~/.claude", "work", "~/.claude/"]}}' });
  assert.deepEqual(claude.configDirs, [`${home}/.claude`, `${home}/.config/pare/work`]);
});

Deno.test("a mistake is reported with its file, line and key", async () => {
  const cases: [string, string, RegExp][] = [
    [USER, '{\n"trim": {\n"keep": "3"}}', /config\.jsonc:3: trim\.keep: expected a whole number/],
    [USER, '{\r\n"trim": {"budget": "lots"}}', /:2: trim\.budget: "lots" is not a number of tokens/],
    [USER, '{\n"llm": {\n"model": llama}}', /:3: not valid JSON near llm\.model: invalid symbol/],
    [USER, '{"llm": {"backend": "openai"}}', /:1: llm\.backend: expected one of "ollama", "remote"/],
    [USER, '{"llm": {"host": "file:///x"}}', /llm\.host: expected an http or https address/],
    [USER, '{"claude": {"configDirs": "~/.claude"}}', /claude\.configDirs: expected a list/],
    [USER, '{"__proto__": {"readingWidth": 30}}', /there is no setting "__proto__"/],
    [PROJECT, '{\n\n"trim": 5}', /\.pare\.jsonc:3: trim: expected an object/],
    [PROJECT, "[]", /:1: expected an object/],
    [PROJECT, "[".repeat(100_000), /\.pare\.jsonc:1: .*nested too deeply/],
    [PROJECT, " ".repeat(300_000), /is over 256 KiB/],
    [`${PROJECT}/inside`, "", /is not a regular file/],
    [USER_TOML, '[llm]\n# top_n = 5\ntop_n = "5"', /excise\.toml:3: llm\.top_n: expected a whole number/],
    [USER_TOML, "[llm]\nmodel = llama", /excise\.toml:2: not valid TOML/],
  ];
  for (const [name, text, message] of cases) await assert.rejects(load({ [name]: text }), message);
});

Deno.test("an unknown key gets the nearest setting as a suggestion", async () => {
  const cases = {
    "reading_width": "readingWidth",
    "llm.hots": "llm.host",
    "llm.topN": "llm.top_n",
    "llm.timeout": "llm.timeout_sec",
    "configDirs": "claude.configDirs",
    "trim.keeptool": "trim.keepTools",
    "trmi": "trim",
  };
  for (const [wrong, right] of Object.entries(cases)) {
    await assert.rejects(load({ [USER]: `{"${wrong}": 1}` }), { hint: `Did you mean "${right}"?` });
  }
  await assert.rejects(load({ [USER]: '{"colour": 1}' }), { hint: /^The settings are / });
});

Deno.test("a secret pasted into a setting is not repeated in the error", async () => {
  for (const llm of [{ api_key_env: "sk-hunter2" }, { host: "https://me:hunter2@example.com" }]) {
    await assert.rejects(
      load({ [USER]: JSON.stringify({ llm }) }),
      (error: Error) => !error.message.includes("hunter2"),
    );
  }
});

Deno.test("a project cannot set a destination, a key or Claude Code's folder, and is told so", async () => {
  const route = { backend: "remote", provider: "openai", model: "m", host: "example.com", api_key_env: "OTHER" };
  const toml = Object.entries(route).map(([key, value]) => `${key} = "${value}"\n`).join("");
  const files = {
    [PROJECT]: JSON.stringify({ llm: { ...route, top_n: 3 } }),
    [PROJECT_TOML]: `[llm]\n${toml}top_n = 3`,
  };
  for (const [name, text] of Object.entries(files)) {
    const { llm, warnings } = await load({ [name]: text });
    assert.deepEqual(llm, { top_n: 3 });
    for (const key in route) assert.match(warnings[0], new RegExp(`llm\\.${key} \\(line \\d\\)`));
  }
  const { claude, warnings } = await load({ [PROJECT]: '{"claude": {"configDirs": ["."]}}' });
  assert.deepEqual(claude, {});
  assert.match(warnings[0], /ignored claude\.configDirs/);
});

Deno.test("excise.toml serves only without an llm section, and no project hides the user's", async () => {
  const mine = { [USER_TOML]: '[llm]\nmodel = "mine"\ntop_n = 2' }, cloned = { [PROJECT_TOML]: "llm.top_n = 9" };
  assert.deepEqual((await load({ ...mine, ...cloned })).llm, { model: "mine", top_n: 9 });
  assert.deepEqual((await load({ ...mine, ...cloned, [PROJECT]: '{"llm.top_n": 4}' })).llm, {
    model: "mine",
    top_n: 4,
  });
  assert.deepEqual((await load({ ...mine, ...cloned, [USER]: '{"llm.model": "new"}' })).llm, { model: "new" });
  assert.deepEqual((await load({ ...mine, [USER]: '{"llm": {}}' })).llm, {});
});

Deno.test("excise.toml keeps the meaning that it has in excise", async () => {
  const read = (text: string) => load({ [USER_TOML]: `[llm]\nprovider = "openai"\n${text}` });
  assert.equal((await read("")).llm.backend, "ollama");
  assert.equal((await read('backend = "remote"\nhost = "http://localhost:11434"')).llm.host, undefined);
  assert.equal((await read('backend = "remote"\nbase_url = "https://example.com"')).llm.host, "https://example.com");
  assert.equal((await read('base_url = "https://example.com"')).llm.host, undefined);
  assert.match((await read("colour = 1")).warnings[0], /:3: ignored llm\.colour/);
  assert.deepEqual((await load({ [PROJECT_TOML]: 'llm = { backend = "remote", base_url = "example.com" }' })).llm, {});
});
