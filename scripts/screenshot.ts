// deno task screenshot
// Draws assets/editor.svg: the real editor, in tmux, on the sample session.
import { join } from "pathe";
import { quote } from "shlex";
import { screenSvg } from "./screenshot/screen_svg.ts";
import { Tmux } from "./screenshot/tmux.ts";
import { ROOT } from "./source_files.ts";

/** Claude Code names a session after its file. */
const SAMPLE = "5b1f0c3e-7a42-4d19-9c6e-2f8d41a7b9e0.jsonl";
const SIZE = { columns: 104, rows: 27 };
const TITLE =
  "pare's editor: the turns of a session with bars for their share of the context, and marks to drop or fold";
/** Drops the failed attempt, folds a later turn's steps, and opens the first suggestion. */
const KEYS = ["j", "x", "G", "k", "f", "l", "g", "j", "l"];

const pare = Deno.env.get("PARE_BIN") || join(ROOT, "dist/pare"), home = Deno.makeTempDirSync();
try {
  using tmux = new Tmux({ ...SIZE, cwd: home, env: { PATH: Deno.env.get("PATH") ?? "", HOME: home, TZ: "UTC" } });
  Deno.copyFileSync(join(ROOT, "testdata/sample.jsonl"), join(home, SAMPLE));
  tmux.enter(`${quote(pare)} pick ./${SAMPLE}`);
  await tmux.until("Suggested");
  tmux.press(...KEYS);
  await tmux.until(/Turns \d+ → \d+ +Tokens \S+ → \d[^]*> ◇ fold +▾/);
  Deno.writeTextFileSync(
    join(ROOT, "assets/editor.svg"),
    screenSvg(tmux.screen({ styled: true }), SIZE.columns, TITLE),
  );
} finally {
  Deno.removeSync(home, { recursive: true });
}
