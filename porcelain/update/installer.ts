import { PareError } from "../../plumbing/errors.ts";
import { trustSystemCertificates } from "../cli/trust_system_certificates.ts";

const TRUSTED = /^(https:\/\/|file:\/\/|http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?\/)/;
const TIMEOUT_MS = 60_000;

/** The installer for a system, from the address of either installer or of their folder. */
export function installerUrl(address: string, os: typeof Deno.build.os): string {
  if (os !== "windows" && address.endsWith(".sh")) return address;
  return `${address.replace(/\/([^/]*\.(sh|ps1))?$/, "")}/install.${os === "windows" ? "ps1" : "sh"}`;
}

function checkAddress(url: string): void {
  if (TRUSTED.test(url)) return;
  const hint = "Use an https:// or file:// address, or http:// on this machine.";
  throw new PareError("untrusted-address", `will not install from ${url}`, hint);
}

/** Downloads an installer whole. It is about to be run, so it must come over a connection that nobody else can write to. */
export async function fetchInstaller(url: string): Promise<string> {
  checkAddress(url);
  trustSystemCertificates();
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.redirected) checkAddress(response.url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const script = await response.text();
    if (!script.trim() || script.trimStart().startsWith("<")) throw new Error("it is not a script");
    return script;
  } catch (error) {
    if (error instanceof PareError) throw error;
    const { message, cause } = error as Error;
    const reason = (cause instanceof Error ? cause.message : message).split(": ").at(-1);
    throw new PareError("download", `cannot download ${url}: ${reason}`, "Nothing was changed.");
  }
}

/** The command line that runs the installer saved at `path`. */
export function installerCommand(path: string, os: typeof Deno.build.os): string[] {
  return os === "windows" ? ["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", path] : ["sh", path];
}

/** Runs an installer on the user's terminal, with `env` added, and says whether it succeeded. */
export async function runInstaller(script: string, env: Record<string, string>): Promise<boolean> {
  const path = Deno.makeTempFileSync({ prefix: "pare-install-", suffix: Deno.build.os === "windows" ? ".ps1" : ".sh" });
  try {
    Deno.writeTextFileSync(path, script);
    const [program, ...args] = installerCommand(path, Deno.build.os);
    // Windows PowerShell cannot load its own modules along the path that PowerShell 7 leaves to its children.
    Deno.env.delete("PSModulePath");
    return (await new Deno.Command(program, { args, env, stdin: "null" }).spawn().status).success;
  } finally {
    Deno.removeSync(path);
  }
}
