import assert from "node:assert/strict";
import { lacks } from "../support/lacks.ts";
import { run, shell, succeeded } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { ReleaseServer, ROOT } from "./release_server.ts";

const INSTALLERS = [
  { script: "install.sh", shell: ["sh"], program: "pare", ignore: lacks("sh", "curl") },
  {
    script: "install.ps1",
    shell: ["pwsh", "-NoProfile", "-File"],
    program: "pare.exe",
    ignore: lacks("sh", "pwsh"),
  },
];
const FOLDER = "Jo's [own] tools";
const QUIET_POWERSHELL = {
  POWERSHELL_TELEMETRY_OPTOUT: "1",
  POWERSHELL_UPDATECHECK: "Off",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};

for (const { script, shell: [interpreter, ...flags], program, ignore } of INSTALLERS) {
  const test = (name, fn) =>
    Deno.test(`${script} ${name}`, { ignore }, async () => {
      using home = scratch();
      await using server = new ReleaseServer();
      await server.publishStandIn("latest/download", "2.0.0");
      const usual = {
        PARE_INSTALL_DIR: home.join(FOLDER),
        PARE_INSTALLER_URL: `${server.url}/latest/download/${script}`,
      };
      const install = (env = {}) =>
        run(interpreter, [...flags, `${ROOT}/${script}`], { home, env: { ...QUIET_POWERSHELL, ...usual, ...env } });
      const installed = async () => succeeded(await run(home.join(FOLDER, program), ["--version"])).trim();
      await fn({ home, server, install, installed });
    });

  test("installs the latest release, and says when its folder is not on the PATH", async (t) => {
    assert.match(succeeded(await t.install()), /Installed pare 2\.0\.0 .*\n.*is not on your PATH/);
    assert.equal(await t.installed(), "pare 2.0.0");
    assert.doesNotMatch(succeeded(await t.install({ PATH: `${Deno.env.get("PATH")}:${t.home.join(FOLDER)}` })), /PATH/);
    assert.deepEqual(t.home.files(FOLDER), [`${FOLDER}/${program}`]);
  });

  test("finds a chosen version on GitHub's layout and on a mirror, under either name of the variables", async (t) => {
    await t.server.publishStandIn("download/v1.0.0", "1.0.0");
    succeeded(await t.install({ PARE_VERSION: "v1.0.0" }));
    assert.equal(await t.installed(), "pare 1.0.0");

    await t.server.publishStandIn("mirror", "2.0.0");
    await t.server.publishStandIn("mirror/v1.5.0", "1.5.0");
    const mirror = `file://${t.server.files.path}/mirror/`;
    succeeded(
      await t.install({ PARE_INSTALLER_URL: "", CC_SESSION_INSTALLER_URL: mirror, CC_SESSION_VERSION: "1.5.0" }),
    );
    assert.equal(await t.installed(), "pare 1.5.0");
  });

  test("leaves the old pare alone after every kind of failure", async (t) => {
    succeeded(await t.install());
    const refused = async (cause, env?) => {
      const { code, stderr } = await t.install(env);
      assert.match(stderr, cause);
      assert.equal(code, 1);
      assert.equal(await t.installed(), "pare 2.0.0");
      assert.deepEqual([...Deno.readDirSync(t.home.join(FOLDER))].map(({ name }) => name), [program]);
    };
    await refused(/has no release address.*PARE_INSTALLER_URL/s, { PARE_INSTALLER_URL: "" });
    await refused(/will not install from/, { PARE_INSTALLER_URL: t.server.url.replace("http:", "ftp:") });
    await refused(/is not a version/, { PARE_VERSION: "../2" });
    await refused(/cannot download .*v7\.0\.0/, { PARE_VERSION: "7.0.0" });
    await t.server.publishStandIn("latest/download", "3.0.0", "exit 126");
    await refused(/does not run on this machine/);
    t.server.fault = "changed";
    await refused(/does not match its SHA-256 sum/);
    t.server.fault = "cut";
    await refused(/cannot download .*tar\.gz/);
  });
}

Deno.test(
  "install.sh works from a pipe with wget alone, and its PATH advice runs",
  { ignore: lacks("sh", "wget") },
  async () => {
    using home = scratch();
    await using server = new ReleaseServer();
    await server.publishStandIn(".", "2.0.0");
    const tools = "sh wget uname grep mkdir mktemp tr cut sha256sum shasum tar gzip chmod mv rm sed";
    await shell(`mkdir only && for tool in ${tools}; do ln -s "$(command -v $tool)" only/; done`, { home });
    const env = { PARE_INSTALLER_URL: `${server.url}/install.sh`, PARE_INSTALL_DIR: `~/${FOLDER}` };
    const said = succeeded(await shell('PATH=$PWD/only; wget -qO- "$PARE_INSTALLER_URL" | sh', { home, env }));
    assert.equal(succeeded(await shell(`${said.trim().split("\n").at(-1)}; pare`, { home })), "pare 2.0.0\n");
  },
);
