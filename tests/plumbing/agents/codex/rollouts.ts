/** Rollouts in the shapes that the story dialect does not write, and the stages that the tests run on them. */
import { blockText, placesOf } from "../../../../plumbing/model/bodies.ts";
import type { Selection } from "../../../../plumbing/model/selection.ts";
import type { Session } from "../../../../plumbing/model/session.ts";
import { pickRepairs } from "../../../../plumbing/pick/pick_repairs.ts";
import { pickStale } from "../../../../plumbing/pick/stale/pick_stale.ts";
import { pairClosure } from "../../../../plumbing/plan/pair_closure.ts";
import { relink } from "../../../../plumbing/plan/relink.ts";
import { readSession } from "../../../../plumbing/read/read_session.ts";
import { writeFork } from "../../../../plumbing/write/write_fork.ts";
import { codex } from "../../../support/dialects/codex.ts";
import { inHome } from "../../../support/forks.ts";
import { type Scratch, scratch } from "../../../support/scratch.ts";
import { bash, install, readRecords, type Story, toLines, turn, type TurnSpec } from "../../../support/story.ts";

export const TIME = "2026-06-01T09:00:00.000Z";

/** Writes a story, and reads it. Forks of it stay in the same home. */
export function told(home: Scratch, story: Story, options?: Parameters<typeof install>[3]): Promise<Session> {
  return readSession(install(home, codex, story, options).path);
}

export async function fork(session: Session, selection: readonly Selection[], scope?: "pair"): Promise<Session> {
  // The tests of the real client keep the user's home, for its cache.
  using _home = inHome(scratch());
  const { new_path } = await writeFork(session, relink(session, pairClosure(session, selection, { scope })));
  return readSession(new_path!);
}

export const trimmed = (session: Session) => fork(session, pickStale(session, { keep: 0 }));
export const repaired = (session: Session) => fork(session, pickRepairs(session, { warnings: true }), "pair");
export const withoutTurn = (session: Session, n: number) => fork(session, [session.turns[n].anchor.index]);
export const textOf = ({ path }: Session) => Deno.readTextFileSync(path);

export function placeOf(session: Session, kind: string, nth = 0) {
  const { message, at } = placesOf(session.thread).filter(({ block }) => block.kind === kind)[nth];
  return { index: message.index, block: at };
}

/** The texts of one kind that a resume sends. */
export function sent(session: Session, kind = "prompt"): string[] {
  const places = placesOf(session.thread).filter(({ message, block }) => message.live && block.kind === kind);
  return places.map((place) => blockText(session, place));
}

export function reasoned(spec: TurnSpec): TurnSpec {
  return { ...spec, responses: spec.responses.map((response) => ({ ...response, thinking: "pondering" })) };
}

export const THREE: Story = ["one", "two", "three"].map((n) =>
  reasoned(turn(`ask ${n}`, `reply ${n}`, [bash(`run ${n}`, `printed ${n}`)]))
);

export const event = (type: string, fields = {}) => ({
  timestamp: TIME,
  type: "event_msg",
  payload: { type, ...fields },
});
export const item = (payload: object) => ({ timestamp: TIME, type: "response_item", payload });
export const said = (role: string, text: string) =>
  item({ type: "message", role, content: [{ type: "input_text", text }] });
export const numbered = (records: object[], from = 0) =>
  records.map((record, at) => ({ ...record, ordinal: from + at }));

/** The same records as a legacy file has them: no ordinals, no item ids or origins, and the older events. */
export function legacy(records) {
  return records.flatMap(({ timestamp, type, payload }) => {
    const { item, history_mode: _, ...rest } = JSON.parse(
      JSON.stringify(payload, (key, value) => key.startsWith("internal_") ? undefined : value),
    );
    if (rest.type === "message") delete rest.id;
    if (!item) return type === "world_state" ? [] : [{ timestamp, type, payload: rest }];
    const message = item.content?.at(-1).text;
    if (item.type === "UserMessage") return [event("user_message", { message })];
    if (item.type === "AgentMessage") return [event("agent_message", { message })];
    if (item.type === "Reasoning") return [event("agent_reasoning", { text: item.summary_text[0] })];
    return item.command ? [event("exec_command_end", { ...item, type: "exec_command_end", call_id: item.id })] : [];
  });
}

/** A legacy file in which `count` turns are rolled back before the last one. */
export const rolledBack = (count: number) => (records) =>
  legacy(records).flatMap((record, at, all) =>
    at === all.findLastIndex(({ payload }) => payload.type === "task_started")
      ? [event("thread_rolled_back", { num_turns: count }), record]
      : [record]
  );

/** The first generation: a header, and items without an envelope. */
export function bare(records) {
  const items = legacy(records).filter(({ type }) => type === "response_item").map(({ payload }) => payload);
  return [{ id: records[0].payload.id, timestamp: TIME, instructions: null }, { record_type: "state" }, ...items];
}

/** Continues the file at `base` after its first `turns` turns, as a backtrack does. */
export function continued(home: Scratch, base: string, turns: number, story: Story, rollout: string): string {
  const records = readRecords(base), { id } = records[0].payload;
  const cut = records.filter(({ payload }) => payload.type === "task_complete")[turns - 1];
  const history_base = {
    thread_id: base.slice(-42, -6),
    end_ordinal_exclusive: cut.ordinal + 1,
    end_byte_offset: toLines(records.slice(0, records.indexOf(cut) + 1)).length,
  };
  const [header, ...rest] = JSON.parse(
    JSON.stringify(codex.records(story, { id, cwd: home.path, start: Date.parse(TIME), usage: 1000 }))
      .replaceAll("00000000-0000-7", `${rollout.slice(-8)}-0000-7`).replace(/"(msg|item)_/g, `"$1_${rollout.at(-1)}_`),
  );
  const own = numbered([{ ...header, payload: { ...header.payload, history_base } }, ...rest], cut.ordinal + 1);
  return home.write(`.codex/sessions/2026/06/01/rollout-2026-06-01T09-00-00-${id}_${rollout}.jsonl`, toLines(own));
}

const at = (records, type: string, nth = 0) => records.filter(({ payload }) => payload.type === type)[nth];
const without = (type: string) => (records) => numbered(records.filter((record) => record !== at(records, type)));

/** For each kind of damage, a change to the records of `THREE` that causes it. */
export const DAMAGE = {
  "missing-ordinal": (records) => records.forEach((record) => delete record.ordinal),
  "missing-provider": (records) => void delete records[0].payload.model_provider,
  "missing-timestamp": (records) => void delete at(records, "function_call_output").timestamp,
  "stale-usage": (records) => void (at(records, "token_count", 5).payload.info.last_token_usage.total_tokens = 900_000),
  "lone-surrogate": (records) => void (at(records, "function_call_output").payload.output += "\ud83d"),
  "orphan-result": (records) => without("reasoning")(without("function_call")(records)),
  "unanswered-call": without("function_call_output"),
  "bad-signature": (records) => void (at(records, "reasoning").payload.encrypted_content = ""),
  "dangling-thinking": (records) =>
    numbered([...records, item({ ...at(records, "reasoning").payload, id: "rs_last" })]),
  "unreadable-line": (records) => ["torn", ...records],
};
