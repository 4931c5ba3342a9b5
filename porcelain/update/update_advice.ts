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
