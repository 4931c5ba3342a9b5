import type { Block } from "../../model/block.ts";
import { DROP, type Edit, editOf } from "../../model/edit.ts";
import { MessageSet } from "../../model/message_set.ts";
import { isChanged, isDropped, isRemoved, type Plan } from "../../model/plan.ts";
import type { CopilotMessage, Facts } from "./describe.ts";
import { isSkillReference } from "./held.ts";
import type { LineKind } from "./kinds.ts";
import type { CopilotSession } from "./link.ts";
import type { Owner } from "./owners.ts";

/** What counts although a compaction has passed over it. */
const LASTING = new Set<LineKind>(["header", "setting", "asset", "other"]);
/** What a resume does without. */
const SPARE = new Set<LineKind>(["log", "hook", "system-prompt", "compaction-start", "compaction", "cleared"]);
const OF_STEP = new Set<LineKind>(["step-start", "response", "remark", "step-end"]);

/** The settings and prompts from the compacted history, then the summary, then all that came after it. */
export function flatten({ messages, links: { window, owners } }: CopilotSession): CopilotMessage[] {
  const repeated = new MessageSet(messages, window.repeated);
  const isOfWindow = (event: CopilotMessage): boolean =>
    (owners.get(event)?.events[0]?.index ?? Infinity) >= window.from;
  return [
    ...messages.slice(0, window.from).filter((event) => LASTING.has(event.facts.kind) || repeated.has(event)),
    ...window.boundary,
    ...messages.slice(window.from).filter((event) => !SPARE.has(event.facts.kind) && isOfWindow(event)),
  ];
}

/** Drops the events that repeat what the plan removes, and those that it leaves without a purpose. */
export function repairs(session: CopilotSession, plan: Plan<Facts>): Edit[] {
  const stale = new MessageSet(session.messages, [
    ...staleCopies(session, plan),
    ...emptySteps(plan),
    ...earlierSkills(session, plan),
  ]);
  const stays = (event: CopilotMessage): boolean => !isDropped(plan, event) && !stale.has(event);
  const named = new Set(plan.sequence.filter(stays).flatMap((event) => keptImages(plan, event)));
  const isUnused = ({ facts: { kind, holds } }: CopilotMessage): boolean => kind === "asset" && !named.has(holds!.name);
  return plan.sequence.filter((event) => !isDropped(plan, event) && (stale.has(event) || isUnused(event)))
    .map((event) => editOf(session, event, DROP, "bookkeeping"));
}

function staleCopies({ messages, links: { owners } }: CopilotSession, plan: Plan<Facts>): CopilotMessage[] {
  const changedTurns = new Set<number | null>();
  for (const index of plan.changes.keys()) {
    const { dropped, blocks } = plan.changes.get(index)!;
    if (messages[index].blocks.length && (dropped || blocks.size)) changedTurns.add(messages[index].turn);
  }
  return plan.sequence.filter((event) => {
    const owner = owners.get(event), { kind } = event.facts;
    if (owner) return repeatsWhatGoes(plan, event, owner);
    if (kind === "hook" && event.turn !== null) return changedTurns.has(event.turn);
    return (kind === "hook" || kind === "log") && changedTurns.size > 0;
  });
}

/** The start of a call repeats only its input. Whatever else belongs to it may repeat its result as well. */
function repeatsWhatGoes(plan: Plan<Facts>, event: CopilotMessage, { callId, events }: Owner): boolean {
  const isGone = event.type.startsWith("tool.") && event.facts.kind === "trace" ? isRemoved : isChanged;
  const isOfCall = ({ kind, callId: id }: Block): boolean => kind === "injected" || (kind !== "image" && id === callId);
  return events.some((other) => other.blocks.some((block, at) => isOfCall(block) && isGone(plan, other, at)));
}

/** The bounds and remarks of the steps that have lost their response. */
function emptySteps(plan: Plan<Facts>): CopilotMessage[] {
  const steps: CopilotMessage[][] = [[]];
  for (const event of plan.sequence) {
    const { kind } = event.facts;
    if (kind === "step-start") steps.push([]);
    if (OF_STEP.has(kind)) steps.at(-1)!.push(event);
    if (kind === "step-end") steps.push([]);
  }
  return steps.flatMap((step) => {
    const responses = step.filter(({ facts }) => facts.kind === "response");
    return responses.length && responses.every((response) => isDropped(plan, response)) ? step : [];
  });
}

/** A summary repeats the latest skill before it. Once that is gone, it would repeat the one before. */
function earlierSkills({ links: { window } }: CopilotSession, plan: Plan<Facts>): CopilotMessage[] {
  const latest = window.repeated.find(({ facts }) => facts.kind === "skill");
  if (!latest || !isDropped(plan, latest)) return [];
  return plan.sequence.filter(({ index, facts }) => facts.kind === "skill" && index < latest.index);
}

/** The names of the images that an event still has once the plan is applied. */
function keptImages(plan: Plan<Facts>, event: CopilotMessage): (string | undefined)[] {
  const { names = [] } = event.facts;
  if (!names.length || isSkillReference(event.type)) return [];
  const positions = event.blocks.flatMap(({ kind }, at) => kind === "image" ? at : []);
  const resultGoes = event.facts.kind === "result" && isChanged(plan, event, 0);
  return resultGoes ? [] : names.filter((_, number) => !isChanged(plan, event, positions[number]));
}
