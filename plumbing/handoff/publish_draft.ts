import type { NewSession } from "../model/plan.ts";
import type { Session } from "../model/session.ts";
import type { FolderSettings } from "../model/store.ts";
import { type Destination, writeDestination, type Written } from "../write/destination.ts";
import type { LineWriter } from "../write/line_writer.ts";
import type { Draft } from "./draft.ts";

/** Puts a draft where its agent looks, whole or not at all, and keeps its source for `recall`. */
export function publishDraft(
  source: Session,
  { lines, session }: Draft,
  identity: NewSession,
  options: { readonly settings?: FolderSettings; readonly signal?: AbortSignal },
): Promise<Written> {
  const { agent, path, id } = session, { store } = agent;
  const destination: Destination = {
    path,
    own: true,
    imports: store.database?.holds(path) ? { path, id } : undefined,
    sideFiles: [],
    manifest: store.manifest?.(path, identity, identity),
    warnings: [],
  };
  const fill = (writer: LineWriter): Promise<void> => {
    for (const line of lines) writer.write(line);
    writer.end();
    writer.file.sync();
    return Promise.try(() => options.signal?.throwIfAborted());
  };
  return writeDestination({ session: source, fork: identity, agent }, destination, fill, options);
}
