import type { Agent } from "../../model/agent.ts";
import { client } from "./client.ts";
import { compose } from "./compose.ts";
import { describe, type Facts, recognises } from "./describe.ts";
import { learn } from "./learn.ts";
import { link } from "./link.ts";
import { parts } from "./parts.ts";
import { store } from "./store.ts";
import { writer } from "./write.ts";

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
