import { type Demands, isToolName } from "../../model/demands.ts";
import { type Fault, faultAt } from "../../model/fault.ts";
import type { Message, Place, Session } from "../../model/session.ts";
import { resultOf, type Step, threadSteps } from "../../model/steps.ts";
import { oneLine } from "../../model/text.ts";
import type { Rules } from "./rules.ts";

/** What is wrong with the thread's calls and results. */
export function stepFaults(session: Session, rules: Rules): Fault[] {
  const steps = threadSteps(session), { demands } = rules;
  if (!demands) return unpaired(session, steps);
  const local = steps.filter(({ call }) => call?.block.callId !== undefined && !call.block.hosted);
  const faults = unpaired(session, steps), repetitions: Fault[] = [];
  for (const step of local) {
    addInvalid(faults, step.call!, rules, demands);
    for (const repeat of step.repeats ?? []) addInvalid(faults, repeat, rules, demands);
    if (step.repeats || step.outputs.length > 1) repetitions.push(...repeated(step, demands));
  }
  return faults.concat(reusedIds(local, rules), repetitions, misplaced(session, local, demands));
}

function unpaired({ agent, thread }: Session, steps: readonly Step[]): Fault[] {
  const faults: Fault[] = [];
  const lastPrompt = thread.findLast(({ blocks }) => blocks.some(({ kind }) => kind === "prompt"))?.index ?? -1;
  for (const step of steps) {
    const { call } = step, result = resultOf(step);
    if (!call && result?.block.callId !== undefined) {
      faults.push(faultAt(result, "orphan-result", "error", `the result for ${result.block.callId} has no call`));
    } else if (call?.block.callId !== undefined && !result) {
      // A call of the last turn may still be running.
      const isRunning = call.message.index > lastPrompt;
      const severity = agent.format.answersCalls || isRunning ? "warning" : "error";
      const message = `the ${call.block.tool} call ${call.block.callId} has no result`;
      // Only the provider can answer a call of its own tools.
      faults.push(faultAt(call, call.block.hosted ? "server-tool" : "unanswered-call", severity, message));
    }
  }
  return faults;
}

function addInvalid(faults: Fault[], call: Place, { api, strictness }: Rules, demands: Demands): void {
  const { tool = "", callId = "" } = call.block;
  if (!isToolName(tool, api)) {
    const message = `${quoted(tool)} is no tool's name`;
    faults.push(faultAt(call, "bad-tool-name", tool ? strictness : "error", message));
  }
  if (!demands.callId.test(callId) || !callId.isWellFormed()) {
    const message = `${quoted(callId)} is not a call id that the API takes`;
    faults.push(faultAt(call, "bad-call-id", callId ? strictness : "error", message));
  }
}

function quoted(text: string): string {
  return JSON.stringify(oneLine(text, 80));
}

/** The Responses API lets an id be used again once its call is answered. */
function reusedIds(steps: readonly Step[], { api, demands }: Rules): Fault[] {
  const earlier = new Map<string | undefined, Step>(), faults: Fault[] = [];
  for (const step of steps) {
    const call = step.call!, first = earlier.get(call.block.callId);
    earlier.set(call.block.callId, step);
    if (!first || (api !== "messages" && resultOf(first))) continue;
    const isSkipped = demands?.skipsRepeats && isWrittenTwice(first.call!, call);
    const message = `the call at @${first.call!.message.index} has the id ${call.block.callId} too`;
    faults.push(faultAt(call, "repeated-call", isSkipped ? "warning" : "error", message));
  }
  return faults;
}

/** This sets only a fault's severity. The mend compares whole texts. */
function isWrittenTwice(first: Place, second: Place): boolean {
  const [one, other] = [first.block, second.block];
  return first.message.response === second.message.response && one.digest === other.digest &&
    one.target === other.target;
}

function repeated({ call, repeats = [], outputs }: Step, { skipsRepeats }: Demands): Fault[] {
  const [first, ...later] = outputs.filter(({ block }) => block.kind === "result"), { callId } = call!.block;
  const calls = repeats.map((repeat) => {
    const severity = skipsRepeats && isWrittenTwice(call!, repeat) ? "warning" : "error";
    return faultAt(repeat, "repeated-call", severity, `the call at @${call!.message.index} has the id ${callId} too`);
  });
  const results = later.slice(repeats.length).map((result) => {
    // Such a client sends the first, which may be an error that stood in for the real result.
    const severity = skipsRepeats && (!first.block.failed || result.block.failed) ? "warning" : "error";
    return faultAt(result, "repeated-result", severity, `the call ${callId} has a result already`);
  });
  return [...calls, ...results];
}

function misplaced({ messages, thread }: Session, steps: readonly Step[], { result: place }: Demands): Fault[] {
  // By index: the message's position in the thread, and how many that part a result from its call have come so far.
  const positions = new Int32Array(messages.length), barriers = new Int32Array(messages.length);
  let count = 0, response: string | null | undefined;
  for (let position = 0; position < thread.length; position++) {
    const message = thread[position];
    if (place === "next" && message.role !== "tool" && (message.role === "assistant" || message.blocks.length)) count++;
    if (place === "before-response" && responds(message) && message.response !== response) {
      response = message.response;
      count++;
    }
    positions[message.index] = position;
    barriers[message.index] = count;
  }
  const isMisplaced = ({ call, repeats, outputs }: Step): boolean => {
    if (!outputs.length || repeats) return false;
    const from = call!.message.index, to = outputs[0].message.index;
    // A client that takes a result until the next response also takes one that was written just before its call.
    const isEarly = positions[to] < positions[from] && place !== "before-response";
    return isEarly || barriers[to] > barriers[from] || barriers[to] < barriers[from] - 1;
  };
  return steps.filter(isMisplaced).map(({ call, outputs: [result] }) =>
    faultAt(result, "misplaced-result", "error", `the result does not follow its call at @${call!.message.index}`)
  );
}

function responds({ role, blocks }: Message): boolean {
  return role === "assistant" && blocks.some(({ kind, flaw }) => kind === "call" || (kind === "answer" && !flaw));
}
