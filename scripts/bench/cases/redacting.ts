import type { Bench } from "../bench.ts";
import type { Case } from "../case.ts";
import { writeSession } from "../generate/write_session.ts";
import { run } from "../run.ts";

const KEY = ["sk", "proj", "Zq81xW7vTk0pLm42Hd9RcY3nFs6BgJ5e"].join("-");

export default function redacting(bench: Bench): Case[] {
  // The home is only read, so the session that holds the key lies beside it.
  const leaked = bench.input("leaked", (folder) => {
    const path = writeSession(folder, "claude", 1e6);
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace('"content":"', `$&${KEY} `));
    return folder;
  });
  const script = 'echo "$1" | "$2" redact --dry-run --also "$3"';
  const subject = {
    name: "redact --dry-run",
    take: () => run(bench, ["sh", "-c", script, "sh", KEY, bench.pare, leaked.path()], { home: bench.home.path() }).ms,
  };
  const baseline = {
    name: "rg -uu -Fl KEY",
    take: () => run(bench, ["rg", "-uu", "-Fl", KEY, bench.home.path(), leaked.path()]).ms,
  };
  return [{ subject, baseline, atMost: 5 }];
}
