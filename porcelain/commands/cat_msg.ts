import { decodeLine } from "../../plumbing/jsonl/parse_record.ts";
import { readBytes } from "../../plumbing/model/bodies.ts";
import type { Session } from "../../plumbing/model/session.ts";
import { messageAt, selectedIndices } from "../../plumbing/read/address.ts";
import { catMsg } from "../../plumbing/read/cat_msg.ts";
import { loadChosen, sessionFlags } from "../cli/choose_session.ts";
import { command, parseIndex, switchFlag } from "../cli/command.ts";
import { readSelection, readSelections } from "../cli/read_selection.ts";
import { plain } from "../output/plain.ts";
import { printRecords, writeOut } from "../output/print.ts";

export default command({
  args: "[SESSION] [INDEX...]",
  description:
    "Prints one record for each message, with its whole text: those at these indices, else all of SESSION.\n" +
    "Without SESSION, or with `-` as the index, it prints the messages of the records on stdin.",
  examples: ["pare cat-msg 1e0a84da 12 13", "pare ls-turns 1e0a84da | tail -1 | pare cat-msg --raw"],
  flags: { raw: switchFlag("Print the lines' own bytes"), ...sessionFlags },
  async run(flags, args): Promise<void> {
    const [name, ...indices] = flags.session === undefined ? args : [flags.session, ...args];
    if (name !== undefined && indices[0] !== "-") {
      const wanted = indices.length ? indices.map(parseIndex) : undefined;
      return show(await loadChosen(flags, name), wanted, flags.raw);
    }
    for await (const input of name === undefined ? readSelections(flags) : [await readSelection(flags, name)]) {
      if (input) show(input.session, selectedIndices(input.session, input.selection), flags.raw);
    }
  },
});

function show(session: Session, indices: readonly number[] | undefined, raw: boolean): void {
  if (!raw) return printRecords(catMsg(session, indices));
  for (const message of indices?.map((index) => messageAt(session, index)) ?? session.messages) {
    const bytes = readBytes(session, message);
    writeOut(Deno.stdout.isTerminal() ? plain(decodeLine(bytes)) : bytes);
    writeOut("\n");
  }
}
