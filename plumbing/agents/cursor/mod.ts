import { fileSource } from "../../jsonl/byte_source.ts";
import type { Agent } from "../../model/agent.ts";
import { isDatabase, startsDatabase } from "../shared/sqlite.ts";
import { UUIDS } from "../shared/uuids.ts";
import { chatStamp, openChat } from "./chats.ts";
import { compose } from "./compose.ts";
import { readDatabase } from "./database.ts";
import { describe, type Facts, learn, recognises } from "./describe.ts";
import { folders, identify, locate, project } from "./folders.ts";
import { link } from "./link.ts";
import { parts } from "./parts.ts";
import { forkPath } from "./side_car.ts";
import { traces } from "./traces.ts";
import { writer } from "./write.ts";

export const cursor: Agent<Facts> = {
  name: "cursor",
  label: "Cursor",
  mark: "▸",
  store: {
    folders,
    traces,
    locate,
    identify,
    stamp: ({ path, id }) =>
      id !== undefined && isDatabase(path) ? readDatabase(path, (database) => chatStamp(database, id)) : undefined,
    project,
    recognisesBytes: startsDatabase,
    open: ({ path, id }, ends = false) =>
      Promise.try(() => isDatabase(path) ? openChat(path, id, ends) : fileSource(path)),
    ids: UUIDS,
    forkPath,
    sideCar: true,
    ownFiles: ({ path }) => isDatabase(path) ? undefined : [path],
  },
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
  client: {
    enclosing: () => undefined,
    resume: () => null,
    removalHint: () => "Delete the chat in Cursor.",
    refusesInPlace: ({ path }) => isDatabase(path) ? "pare never writes Cursor's database" : undefined,
    forkNote: "Cursor does not read this file: the chat in Cursor is unchanged, and the edited copy cannot be resumed",
  },
};
