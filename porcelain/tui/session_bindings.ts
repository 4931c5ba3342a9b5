import { type Entry, fileOf } from "../../plumbing/find/ls_sessions.ts";
import { env } from "../../plumbing/storage/user_folders.ts";
import { checkResumable, type Resumable, resumeSession } from "../cli/resume_session.ts";
import type { App } from "./frame/app.ts";
import type { Binding } from "./frame/screen.ts";
import type { Terminal } from "./frame/terminal.ts";

/** The keys that work on any session: resume it, and copy its id. */
export function sessionBindings(app: App, current: () => Resumable): [Binding, Binding] {
  const resume = (): void => {
    const session = current();
    // A refusal is better shown here than after the screen has gone.
    checkResumable(session);
    app.afterwards(() => resumeSession(session));
    app.quit();
  };
  const copy = (): void => {
    const { id } = current();
    copyText(app.terminal, id);
    app.say(`Copied ${id}`);
  };
  return [
    { keys: ["r"], help: "Resume it in its folder", hint: "resume", run: resume },
    { keys: ["c"], help: "Copy its id", hint: "copy id", run: copy },
  ];
}

function clipboardCommand(): string[] {
  if (Deno.build.os === "darwin") return ["pbcopy"];
  if (Deno.build.os === "windows") return ["clip"];
  if (env("WSL_DISTRO_NAME")) return ["clip.exe"];
  return env("WAYLAND_DISPLAY") ? ["wl-copy"] : ["xclip", "-selection", "clipboard"];
}

/**
 * Puts text on the clipboard in two ways, since neither works everywhere: OSC 52 reaches through SSH, and the platform's
 * command serves the terminals that ignore it.
 */
function copyText(terminal: Terminal, text: string): void {
  const bytes = new TextEncoder().encode(text);
  terminal.send(`\x1b]52;c;${bytes.toBase64()}\x07`);
  pipeTo(clipboardCommand(), bytes).catch(() => {});
}

async function pipeTo([program, ...args]: string[], bytes: Uint8Array<ArrayBuffer>): Promise<void> {
  const child = new Deno.Command(program, { args, stdin: "piped", stdout: "null", stderr: "null" }).spawn();
  child.unref();
  await new Blob([bytes]).stream().pipeTo(child.stdin);
}

/** The keys that make a new session from one: as `pick`, `trim -i` and `handoff` do. */
export function editingBindings(app: App, current: () => Entry): Binding[] {
  const open = (mode: "pick" | "trim") => (): Promise<void> =>
    app.during("Reading", async () => {
      const entry = current(), { openEditor } = await import("./edit_session.ts");
      app.push(await openEditor(app, entry, mode));
    });
  const handOff = async (): Promise<void> => {
    const entry = current(), { handoffScreen } = await import("./browser/handoff_screen.ts");
    app.push(handoffScreen(app, fileOf(entry), entry.title));
  };
  return [
    { keys: ["e"], help: "Edit it", hint: "edit", run: open("pick") },
    { keys: ["T"], help: "Review a trim of it", hint: "trim", run: open("trim") },
    { keys: ["H"], help: "Hand it to another agent", run: handOff },
  ];
}
