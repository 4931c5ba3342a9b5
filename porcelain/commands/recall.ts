import { PareError } from "../../plumbing/errors.ts";
import type { SessionFile } from "../../plumbing/model/session.ts";
import { fromSource, type SourceOptions } from "../../plumbing/recall/find_sources.ts";
import { readReference, type RecalledBlock, recallFrom, type RecallRecord } from "../../plumbing/recall/recall.ts";
import { command, jsonFlag } from "../cli/command.ts";
import { chooseSession, findOptions, loadSession, sessionFlags } from "../cli/open_session.ts";
import { plain, plainLine } from "../output/plain.ts";
import { print, printJson } from "../output/print.ts";
import { bold, dim } from "../output/style.ts";

export default command({
  args: "REF...",
  description:
    "Prints what a trim folded or stubbed, call and result, from the source session. A REF stands in the fork's\n" +
    "notes. With a name from the fork's index in it, it prints the last step that had that name.",
  examples: ["pare recall 479358:812kqz", "pare recall 479358:parseConfig"],
  flags: { json: jsonFlag, ...sessionFlags },
  async run(flags, refs): Promise<void> {
    const holder = flags.session === undefined ? undefined : await chooseSession(flags, undefined);
    const options = { ...await findOptions(flags), holder }, records: RecallRecord[] = [];
    for (const ref of refs) records.push(await recallOne(ref, options));
    if (flags.json) return printJson(records);
    for (const { ref, blocks, others } of records) {
      for (const block of blocks) print(bold(`--- ${plainLine(`${ref}: ${headingOf(block)}`)} ---`), bodyOf(block));
      if (others.length) print(dim(`--- Earlier steps with that name: ${others.join(" ")} ---`));
    }
  },
});

async function recallOne(ref: string, options: SourceOptions): Promise<RecallRecord> {
  let tried: SessionFile | undefined;
  const attempt = async (file: SessionFile): Promise<RecallRecord | undefined> => {
    tried ??= file;
    const [record] = await recallFrom((options) => loadSession(file, { ...options, quiet: true }), [ref]);
    return record;
  };
  const record = await fromSource(readReference(ref).tag, options, attempt, ({ blocks }) => JSON.stringify(blocks));
  if (record) return record;
  throw notRecalled(ref, tried);
}

function notRecalled(ref: string, source: SessionFile | undefined): PareError {
  const reference = readReference(ref);
  if (!source) {
    const cause = `the source of ${ref} is gone: it is in no agent's folder and in no snapshot`;
    return new PareError("source-gone", cause, "If it was moved, name it with --session FILE.");
  }
  if ("name" in reference) {
    return new PareError("not-recalled", `no step of ${source.path} has the name ${reference.name}`);
  }
  const cause = `message ${reference.index} of ${source.path} is not the one that ${ref} stands for`;
  return new PareError("not-recalled", cause, "Check the reference. The source may have been changed since the trim.");
}

function headingOf({ kind, tool, failed }: RecalledBlock): string {
  return kind === "call" ? `${tool} call` : failed ? `${kind} (failed)` : kind;
}

/** An agent looks at an image by reading a file, so one is written. */
function bodyOf({ text, image }: RecalledBlock): string {
  if (!image) return plain(text);
  const path = Deno.makeTempFileSync({
    prefix: "pare-recall-",
    suffix: `.${/\/(\w{1,5})$/.exec(image.mediaType)?.[1] ?? "bin"}`,
  });
  Deno.writeFileSync(path, Uint8Array.fromBase64(image.base64.replace(/[^\w+/]/g, "")));
  return `Saved to ${path}`;
}
