import { fileSource } from "../../jsonl/byte_source.ts";
import type { Agent } from "../../model/agent.ts";
import { chatStamp, openChat } from "./chats.ts";
import { isDatabase, readDatabase, startsDatabase } from "./database.ts";
import { describe, type Facts, learn, recognises } from "./describe.ts";
import { folders, identify, locate, project } from "./folders.ts";
import { link } from "./link.ts";
import { parts } from "./parts.ts";
import { forkPath } from "./side_car.ts";
import { write } from "./write.ts";

export const cursor: Agent<Facts> = {
  name: "cursor",
  label: "Cursor",
  mark: "▸",
  folders,
  locate,
  identify,
  stamp: ({ path, id }) =>
    id !== undefined && isDatabase(path) ? readDatabase(path, (database) => chatStamp(database, id)) : undefined,
  project,
  enclosing: () => undefined,
  resume: () => null,
  recognisesBytes: startsDatabase,
  recognises,
  open: ({ path, id }, ends = false) =>
    Promise.try(() => isDatabase(path) ? openChat(path, id, ends) : fileSource(path)),
  describe,
  parts,
  learn,
  link,
  answersCalls: true,
  flatten: ({ thread }) => [...thread],
  repairs: () => [],
  relinks: () => [],
  write,
  forkPath,
  sideCar: true,
  forkNote: "Cursor does not read this file: the chat in Cursor is unchanged, and the edited copy cannot be resumed",
  refusesInPlace: ({ path }) => isDatabase(path) ? "pare never writes Cursor's database" : undefined,
};
