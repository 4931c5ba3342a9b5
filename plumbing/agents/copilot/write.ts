import { asObject, type Json } from "../../jsonl/json.ts";
import { patchJson, setTo } from "../../jsonl/walk_json.ts";
import { readRecord } from "../../model/bodies.ts";
import type { ForkLine, ForkWriter } from "../../model/format.ts";
import { MISSING_RESULT } from "../../model/note.ts";
import type { Fork, Plan } from "../../model/plan.ts";
import { derivedUuid, seedBeside } from "../shared/ids.ts";
import { originOfFork } from "../shared/origin.ts";
import { eventOf, header } from "./compose.ts";
import type { CopilotMessage, Facts } from "./describe.ts";
import { correctRecord, editRecord } from "./edit_record.ts";
import { isSkillReference } from "./held.ts";
import type { CopilotSession } from "./link.ts";
import { fillIn, isTime, isUuid } from "./required.ts";
import { withSkillText } from "./resolve.ts";

type Lines = Iterable<ForkLine<Facts>>;

/** Writes the events as one chain. The client does not follow parents, but other readers of its sessions do. */
export class CopilotWriter implements ForkWriter<Facts> {
  readonly #header?: CopilotMessage;
  /** The id of the last event written. */
  #previous: string | null = null;
  #time: string;
  readonly #mediaTypes: ReadonlyMap<string | undefined, string>;
  /** Added records that wait for the summary: before it, they would not be sent. */
  #waiting?: Json[];

  constructor(readonly session: CopilotSession, readonly plan: Plan<Facts>, readonly fork: Fork) {
    this.#header = session.messages.find(({ facts }) => facts.kind === "header");
    this.#time = fork.time;
    this.#mediaTypes = correctedMediaTypes(session, plan);
    if (session.links.window.boundary.length) this.#waiting = [];
  }

  *opening(): Lines {
    const { session, fork } = this, from = this.#header;
    const record = header(from ? readRecord(session, from) : {}, fork, session.about, originOfFork(session, fork));
    fillIn(record, fork.id, fork.time);
    yield this.#linked(record, from);
  }

  *survivor(event: CopilotMessage): Lines {
    if (isTime(event.timestamp)) this.#time = event.timestamp!;
    if (event !== this.#header) yield this.#rewritten(event);
    for (const toolCallId of this.plan.changes.get(event.index)?.unanswered ?? []) {
      const data = { toolCallId, success: false, error: { message: MISSING_RESULT } };
      yield this.#linked(eventOf("tool.execution_complete", data, this.#idBeside(event, toolCallId), this.#time));
    }
    if (event !== this.session.links.window.boundary.at(-1)) return;
    const waiting = this.#waiting!;
    this.#waiting = undefined;
    for (const record of waiting) yield this.#added(record);
  }

  *added(records: readonly Json[], host: CopilotMessage): Lines {
    const isSummarised = host.index < this.session.links.window.from || host.facts.kind === "compaction-start";
    if (this.#waiting && isSummarised) this.#waiting.push(...records);
    else for (const record of records) yield this.#added(record);
  }

  #added(record: Json): ForkLine<Facts> {
    return this.#linked(isTime(record.timestamp) ? record : { ...record, timestamp: this.#time });
  }

  #idBeside(event: CopilotMessage, purpose: string): string {
    return derivedUuid(seedBeside(this.session, event, purpose));
  }

  #linked(record: Json, from?: CopilotMessage): ForkLine<Facts> {
    const parentId = this.#previous;
    this.#previous = String(record.id);
    return { record: { ...record, parentId }, from };
  }

  #rewritten(event: CopilotMessage): ForkLine<Facts> {
    const { session, plan } = this, change = plan.changes.get(event.index);
    const mimeType = this.#mediaTypes.get(event.facts.holds?.name);
    const isMended = change?.fixes.length || mimeType;
    // The client refuses a session that names a skill's text and lacks it, so a fork names none.
    if (!change?.blocks.size && !isMended && !isSkillReference(event.type)) return this.#kept(event);
    const record = withSkillText(session, readRecord(session, event));
    if (mimeType) record.data = { ...asObject(record.data), mimeType };
    if (change?.corrections) correctRecord(record, change.corrections);
    if (change) editRecord(record, change.blocks);
    fillIn(record, this.#idBeside(event, "id"), this.#time);
    return this.#linked(record, event);
  }

  #kept(event: CopilotMessage): ForkLine<Facts> {
    const parentId = this.#previous;
    if (isUuid(event.id)) this.#previous = event.id;
    if (event.parentId === parentId) return { kept: event };
    const patches = new Map([["parentId", setTo(parentId)]]);
    return { kept: event, patch: (line) => patchJson(line, patches) };
  }
}

/** By an image's name: the type that the plan gives it. The event that holds its bytes states the type too. */
function correctedMediaTypes({ messages }: CopilotSession, { changes }: Plan<Facts>): Map<string, string> {
  const types = new Map<string, string>();
  for (const index of changes.keys()) {
    const { blocks, facts: { names } } = messages[index], first = blocks.findIndex(({ kind }) => kind === "image");
    for (const [at, { mediaType }] of changes.get(index)!.corrections ?? []) {
      const name = names?.[at - first];
      if (name !== undefined && mediaType !== undefined) types.set(name, mediaType);
    }
  }
  return types;
}
