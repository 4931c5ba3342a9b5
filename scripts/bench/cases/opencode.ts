import { opencode, opencode1 } from "../../../tests/support/dialects/opencode.ts";
import type { Bench } from "../bench.ts";
import type { Case } from "../case.ts";
import { writeDatabase, writeExport } from "../generate/opencode_sessions.ts";
import { pareAtHome, pareOn, perMegabyte } from "../measures.ts";
import { run } from "../run.ts";

export default function openCode(bench: Bench): Case[] {
  const onClaude = perMegabyte(pareOn(bench, "trim SESSION", bench.small), bench.small);
  const listings = ["list --json", "list --limit 20"].map((command) => pareAtHome(bench, command));
  return Object.entries({ "2.x": opencode, "1.x": opencode1 }).flatMap(([version, dialect]) => {
    const file = bench.input(`OpenCode ${version}`, (folder) => writeExport(folder, dialect, 3.5e6));
    const home = bench.input(`OpenCode ${version} database`, (folder) => {
      writeDatabase(folder, dialect, 2000);
      return folder;
    });
    return [
      { subject: perMegabyte(pareOn(bench, "trim SESSION", file), file), baseline: onClaude, atMost: 1.5 },
      ...listings.map((baseline) => {
        const take = (): number => run(bench, [bench.pare, ...baseline.name.split(" ")], { home: home.path() }).ms;
        return { subject: { name: `${baseline.name} (${home.name})`, take }, baseline, atMost: 1 };
      }),
    ];
  });
}
