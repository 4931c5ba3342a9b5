import assert from "node:assert/strict";
import { updateAdvice } from "../../porcelain/commands/update.ts";
import { fetchInstaller, installerCommand, installerUrl } from "../../porcelain/update/installer.ts";
import { lacks } from "../support/lacks.ts";
import { pare, run, succeeded } from "../support/run_pare.ts";
import { scratch } from "../support/scratch.ts";
import { ReleaseServer } from "./release_server.ts";

const ignore = lacks("sh", "curl");

Deno.test("a package manager's install is pointed to that package manager", () => {
  const managers = {
    "/usr/lib/node_modules/pare/dist/npm/pare.d/update.js": /by npm/,
    "/home/jo/.local/share/pnpm/global/5/node_modules/pare/update.js": /by pnpm/,
    "/opt/homebrew/Cellar/pare/1.0.0/bin/pare": /by Homebrew/,
    "C:\\Users\\Jo Smith\\scoop\\apps\\pare\\current\\pare.exe": /by Scoop/,
    "/usr/bin/pare": /by the system's/,
  };
  for (const [path, cause] of Object.entries(managers)) assert.match(updateAdvice(path, true).cause, cause);
});

Deno.test("only a standalone executable replaces itself", () => {
  for (const path of ["/usr/local/bin/pare", "C:\\Users\\Jo Smith\\AppData\\Local\\Programs\\pare\\pare.exe"]) {
    assert.equal(updateAdvice(path, true), undefined);
  }
  assert.match(updateAdvice("/home/jo/pare/dist/pare.d/update.js", false).hint, /git pull/);
});

Deno.test("Windows gets install.ps1 from the same release, with its path as one argument", () => {
  for (const end of ["/install.sh", "/install.ps1", "/", ""]) {
    assert.equal(installerUrl(`file:///C:/release${end}`, "windows"), "file:///C:/release/install.ps1");
    assert.equal(installerUrl(`file:///release${end}`, "darwin"), "file:///release/install.sh");
  }
  const path = "C:\\Users\\Jo O'Neil\\Temp\\pare.ps1";
  assert.deepEqual(installerCommand(path, "windows").slice(-2), ["-File", path]);
});

Deno.test("an installer that is missing, is a web page or comes by an open channel is not run", async () => {
  await using server = new ReleaseServer();
  server.files.write("page.sh", "<!doctype html>");
  await assert.rejects(fetchInstaller(`${server.url}/missing.sh`), /cannot download .*404/);
  await assert.rejects(fetchInstaller(`${server.url}/page.sh`), /not a script/);
  await assert.rejects(fetchInstaller(`${server.url.replace("//", "//127.0.0.1@")}/page.sh`), /will not install from/);
});

Deno.test("without an address, update says how to give one", async () => {
  const { code, stderr } = await pare(["update"], { env: { PARE_INSTALL_DIR: "bin" } });
  assert.match(stderr, /no release address\nSet PARE_INSTALLER_URL/);
  assert.equal(code, 1);
});

Deno.test("update installs in a chosen folder, and its flag outranks the variable", { ignore }, async () => {
  using home = scratch();
  await using server = new ReleaseServer();
  await server.publishStandIn(".", "2.0.0");
  const env = { CC_SESSION_INSTALLER_URL: server.url, CC_SESSION_INSTALL_DIR: "bin", CC_SESSION_VERSION: "1.0.0" };
  succeeded(await pare(["update", "--version", "2.0.0"], { home, env }));
  assert.equal(succeeded(await run(home.join("bin/pare"), [])), "pare 2.0.0\n");
});
