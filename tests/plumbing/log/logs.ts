import { readSession, type Session, type TrimOptions } from "../../../mod.ts";
import assert from "node:assert/strict";
import { isLog } from "../../../plumbing/log/find_logs.ts";
import { blockText } from "../../../plumbing/model/bodies.ts";
import { resultOf, threadSteps } from "../../../plumbing/model/steps.ts";
import { claude } from "../../support/dialects/mod.ts";
import { inHome, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { type Dialect, install, listing, read, type StepSpec, type Story, turn } from "../../support/story.ts";

export const logTexts = (session: Session) =>
  threadSteps(session).filter(isLog).map((step) => blockText(session, resultOf(step)!));
export const filler = read("src/filler.ts", listing("fillerRows"));

export async function withSession(dialect: Dialect, story: Story, change, check: (session: Session) => Promise<void>) {
  using home = inHome(scratch());
  await check(await readSession(install(home, dialect, story, { change }).path));
}

/** The one log of a turn with these steps. */
export async function logFor(steps: StepSpec[], dialect = claude, change?, options?: TrimOptions): Promise<string> {
  let logs: string[] = [];
  await withSession(dialect, [turn("go", "done", [filler, ...steps])], change, async (session) => {
    logs = logTexts((await trimOf(session, { keep: 0, ...options })).session);
  });
  assert.equal(logs.length, 1);
  return logs[0];
}

/** Gives Claude Code's call of `command` another tool and input. */
export const calling = (command: string, name: string, input: object) => (records) => {
  const call = records.flatMap(({ message }) => message?.content ?? []).find(({ input }) => input?.command === command);
  Object.assign(call, { name, input });
};

export const noise = (count: number) =>
  Array.from({ length: count }, (_, n) => `compiled unit ${n} of the tree`).join("\n");
