// deno task release [--url URL] [--target NAME]... [--version V] [--out FOLDER] [--rehearse]
// Writes an archive for each platform, the installers and SHA256SUMS. docs/architecture.md says more.
import { createHash } from "node:crypto";
import { parseArgs } from "node:util";
import { join, resolve } from "pathe";
import { VERSION } from "../porcelain/version.ts";
import { execute } from "./execute.ts";
import { compile } from "./release/compile.ts";
import { rehearse } from "./release/rehearse.ts";
import { stampInstaller } from "./release/stamp.ts";
import { TARGETS } from "./release/targets.ts";
import { ROOT } from "./source_files.ts";

const { values: options } = parseArgs({
  args: Deno.args,
  options: {
    url: { type: "string", default: "" },
    version: { type: "string", default: VERSION },
    target: { type: "string", multiple: true, default: Object.keys(TARGETS) },
    out: { type: "string", default: "dist/release" },
    rehearse: { type: "boolean", default: false },
  },
});
const out = resolve(options.out);
const targets = options.rehearse ? ["linux-x64"] : options.target;

/** Builds one platform's archive, and returns its name. */
async function archive(target: string): Promise<string> {
  const stage = Deno.makeTempDirSync({ prefix: "pare-release-" });
  const program = target.startsWith("windows") ? "pare.exe" : "pare", name = `pare-${options.version}-${target}.tar.gz`;
  try {
    await (options.rehearse ? rehearse : compile)(target, options, join(stage, "bundle"), join(stage, program));
    const compression = options.rehearse ? "--use-compress-program=gzip -1" : "-z";
    // The tar of macOS would add a file of extended attributes.
    await execute("tar", ["-c", compression, "-f", name, "-C", stage, program], {
      cwd: out,
      env: { COPYFILE_DISABLE: "1" },
    });
    return name;
  } finally {
    Deno.removeSync(stage, { recursive: true });
  }
}

function installer(name: string): string {
  Deno.writeTextFileSync(join(out, name), stampInstaller(Deno.readTextFileSync(join(ROOT, name)), options));
  return name;
}

function sumLine(name: string): string {
  return `${createHash("sha256").update(Deno.readFileSync(join(out, name))).digest("hex")}  ${name}\n`;
}

const unknown = targets.find((target) => !(target in TARGETS));
if (unknown) throw new Error(`${unknown} is not one of ${Object.keys(TARGETS).join(", ")}`);
if (targets.includes("macos-x64") && Deno.build.os !== "darwin") {
  throw new Error("only on a Mac does `deno compile` sign macos-x64. Build there, or name the others with --target");
}
Deno.mkdirSync(out, { recursive: true });
const names = [...await Array.fromAsync(targets, archive), installer("install.sh"), installer("install.ps1")];
Deno.writeTextFileSync(join(out, "SHA256SUMS"), names.map(sumLine).join(""));
console.log([...names, "SHA256SUMS"].map((name) => join(out, name)).join("\n"));
