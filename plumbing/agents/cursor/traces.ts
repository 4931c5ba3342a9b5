import type { Traces } from "../../model/store.ts";
import { dirname, folderEntries, join } from "../../storage/paths.ts";
import { folders } from "./folders.ts";
import { SIDE_CAR } from "./side_car.ts";

/** Transcripts, tool output and pare's side-cars are files. The chats themselves are in databases. */
export function traces(): Traces {
  const [editor, ...projects] = folders(), names = folderEntries(editor).map(({ name }) => name);
  const inEditor = (test: (name: string) => boolean): string[] => names.filter(test).map((name) => join(editor, name));
  return {
    maskable: [...projects, ...inEditor((name) => name.endsWith(SIDE_CAR))],
    readOnly: [
      ...inEditor((name) => name.startsWith("state.vscdb")),
      join(dirname(editor), "workspaceStorage"),
      ...projects.flatMap((folder) => ["chats", "prompt_history.json"].map((name) => join(dirname(folder), name))),
    ],
  };
}
