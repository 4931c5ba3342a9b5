import { PareError } from "../../plumbing/errors.ts";
import { basename, dirname } from "../../plumbing/storage/paths.ts";
import { env } from "../../plumbing/storage/user_folders.ts";
import { command, textFlag } from "../cli/command.ts";
import { fetchInstaller, installerUrl, runInstaller } from "../update/installer.ts";
import { INSTALLER_URL, VERSION } from "../version.ts";

function setting(name: string): string | undefined {
  return env(`PARE_${name}`) ?? env(`CC_SESSION_${name}`);
}

/** The installer's variables that make it replace the running executable. */
function thisExecutable(): Record<string, string> {
  const { standalone } = Deno.build;
  const path = standalone ? Deno.realPathSync(Deno.execPath()) : import.meta.filename!;
  const advice = updateAdvice(path, standalone);
  if (advice) throw new PareError("not-standalone", advice.cause, advice.hint);
  return { PARE_INSTALL_DIR: dirname(path), PARE_INSTALL_NAME: basename(path) };
}

export default command({
  args: "",
  description:
    "Replaces this executable with the latest release, by running that release's installer. The download is\n" +
    "checked against its SHA-256 sum and tried first, so after any failure the old one still works.\n" +
    "PARE_INSTALLER_URL, PARE_VERSION and PARE_INSTALL_DIR choose another address, version or folder.",
  examples: ["pare update", `pare update --version ${VERSION}`],
  flags: { version: textFlag("V", "Install this version, even an older one") },
  async run(flags): Promise<void> {
    const destination = setting("INSTALL_DIR") ? {} : thisExecutable();
    const address = setting("INSTALLER_URL") ?? INSTALLER_URL;
    if (!address) {
      const hint = "Set PARE_INSTALLER_URL to the address of a release's install.sh.";
      throw new PareError("no-release-address", "this build of pare has no release address", hint);
    }
    const url = installerUrl(address, Deno.build.os), version = flags.version ?? setting("VERSION") ?? "latest";
    const variables = { ...destination, PARE_INSTALLER_URL: url, PARE_VERSION: version };
    // The installer has said what went wrong.
    if (!await runInstaller(await fetchInstaller(url), variables)) Deno.exit(1);
  },
});

const AGAIN = "with the newer tarball or git URL";

/** Where each package manager keeps what it installs. The first match counts. */
const MANAGERS: readonly [folder: RegExp, name: string, advice: string][] = [
  [/\/_npx\//, "npx", `Run \`npx\` ${AGAIN}.`],
  [/\/\.?pnpm\//, "pnpm", `Run \`pnpm add -g\` ${AGAIN}.`],
  [/\/\.bun\//, "Bun", `Run \`bun add -g\` ${AGAIN}.`],
  [/\/yarn\/global\//, "Yarn", `Run \`yarn global add\` ${AGAIN}.`],
  [/\/node_modules\//, "npm", `Run \`npm install -g\` ${AGAIN}.`],
  [/\/Cellar\//, "Homebrew", "Run `brew upgrade pare`."],
  [/^\/nix\/store\//, "Nix", "Update it with Nix."],
  [/\/mise\/installs\//, "mise", "Run `mise upgrade`."],
  [/\/scoop\/apps\//i, "Scoop", "Run `scoop update pare`."],
  [/\/WinGet\/Packages\//i, "WinGet", "Run `winget upgrade pare`."],
  [/^\/(usr\/)?bin\//, "the system's package manager", "Update it there."],
];

/** Why the pare at `path` must not replace itself, and what to do instead. Nothing, if it may. */
export function updateAdvice(path: string, standalone: boolean): { cause: string; hint: string } | undefined {
  const manager = MANAGERS.find(([folder]) => folder.test(path.replaceAll("\\", "/")));
  if (manager) return { cause: `this pare was installed by ${manager[1]}`, hint: manager[2] };
  if (standalone) return;
  return {
    cause: "this pare was built from a checkout",
    hint: "Run `git pull && deno task build` there, or set PARE_INSTALL_DIR to install a release in that folder.",
  };
}
