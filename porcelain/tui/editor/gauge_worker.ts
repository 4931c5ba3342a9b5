import { agentNamed } from "../../../plumbing/agents/mod.ts";
import { buildFork } from "../../../plumbing/fork/build_fork.ts";
import type { Selection } from "../../../plumbing/model/selection.ts";
import type { Session } from "../../../plumbing/model/session.ts";
import { completePlan } from "../../../plumbing/plan/complete_plan.ts";
import { pairClosure } from "../../../plumbing/plan/pair_closure.ts";
import { readSession, sessionFileAt } from "../../../plumbing/read/read_session.ts";
import { lastingChanges } from "../../edit/lasting_changes.ts";
import { addressOf, type Figures, figuresOf, type MarkEdit } from "./mark.ts";

export interface GaugeRequest {
  readonly serial: number;
  /** The marks that changed, by address. */
  readonly edits: readonly (readonly [number, MarkEdit | undefined])[];
  /** In the first request: how to read the session as the editor did, and the edits that are not marks. */
  readonly start?: {
    readonly agent: string;
    readonly path: string;
    readonly id: string;
    readonly size: number;
    readonly messageCount: number;
    readonly liveOnly: boolean;
    readonly rest: readonly Selection[];
  };
}

/** The size after the request with this serial. Requests that were overtaken get no reply. */
export interface GaugeReply {
  readonly serial: number;
  readonly after: Figures;
  /** The addresses of the thinking that would be invalid after the marks. */
  readonly staleThinking: ReadonlySet<number>;
}

/** A slow measurement would compete with the keys for a core, so it waits for a pause: a few times what the last took. */
const WAIT = { factor: 4, longestMs: 250 };

const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
const marks = new Map<number, MarkEdit>();
let opened: Promise<Session>, rest: readonly Selection[] = [], latest = 0, wait = 0;

// Deno would print the error over the screen. The size then stays an estimate, and the review names the cause.
for (const type of ["error", "unhandledrejection"]) addEventListener(type, (event) => event.preventDefault());

scope.onmessage = ({ data: { serial, edits, start } }: MessageEvent<GaugeRequest>): void => {
  if (start) {
    const agent = agentNamed(start.agent);
    opened = readSession(sessionFileAt(start.path, { agent, id: start.id }), start).then((session) => {
      if (session.source.size === start.size && session.messages.length === start.messageCount) return session;
      throw new Error("the session has been rewritten since the editor read it");
    });
    rest = start.rest;
  }
  for (const [address, edit] of edits) {
    if (edit) marks.set(address, edit);
    else marks.delete(address);
  }
  latest = serial;
  opened.then((session) => setTimeout(() => serial === latest && measure(session), wait));
};

function measure(session: Session): void {
  const started = performance.now();
  const selection = [...rest, ...marks.values()];
  const closed = pairClosure(session, selection);
  const { edits, plan } = completePlan(session, closed.concat(lastingChanges(session, closed).notes));
  const after = figuresOf(selection.length ? buildFork(session, plan).session : session);
  const stale = edits.filter(({ reason }) => reason === "stale-thinking");
  scope.postMessage({ serial: latest, after, staleThinking: new Set(stale.map(addressOf)) } satisfies GaugeReply);
  wait = Math.min(WAIT.longestMs, WAIT.factor * (performance.now() - started));
}
