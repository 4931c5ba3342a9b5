import type { Agent } from "../../model/agent.ts";
import type { Client } from "../../model/client.ts";
import { describe, type Facts, learn, link, recognises } from "./describe.ts";
import { parts } from "./parts.ts";
import { store } from "./store.ts";
import { compose, writer } from "./write.ts";

const client: Client = {
  instructionFiles: ["AGENTS.md", ".cursor/rules", ".cursorrules"],
  enclosing: () => undefined,
  resume: () => null,
  forkNote: "Cursor does not read this file: the chat in Cursor is unchanged, and the edited copy cannot be resumed",
};

export const cursor: Agent<Facts> = {
  name: "cursor",
  label: "Cursor",
  mark: "▸",
  store,
  format: {
    recognises,
    describe,
    parts,
    learn,
    link,
    answersCalls: true,
    flatten: ({ thread }) => [...thread],
    compose,
    writer,
  },
  client,
};
