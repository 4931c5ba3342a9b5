import { AGENTS } from "../agents/mod.ts";
import type { Agent } from "../model/agent.ts";
import { blockText, placesOf } from "../model/bodies.ts";
import { wordsOfNote } from "../model/note.ts";
import type { Message, Session, Tenure } from "../model/session.ts";

/** How the note starts that opens a hand-off. */
export const ORIGIN_OPENING = "This conversation comes from ";

/** The agent in which a message was first said. After a hand-off, that is not the session's own. */
export function authorOf(session: Session, { timestamp }: Message): Agent {
  const time = Date.parse(timestamp ?? "");
  const tenures = session.cache.tenures ??= readTenures(session);
  return tenures.find(({ until }) => time <= until)?.agent ?? session.agent;
}

/** The sentence of a hand-off's note from which `authorOf` reads. */
export function tenuresText(tenures: readonly Tenure[]): string {
  const spans = tenures.map(({ agent, until }) => `by ${agent.label} until ${new Date(until).toISOString()}`);
  return `The work was done ${spans.join(", then ")}.`;
}

/** The agents that had the conversation before this one. Every format keeps a note and a time, also through a trim. */
function readTenures(session: Session): Tenure[] {
  const first = session.messages.find(({ blocks }) => blocks[0]?.use === "note");
  const words = first && wordsOfNote(blockText(session, placesOf([first])[0]));
  if (!words?.startsWith(ORIGIN_OPENING)) return [];
  return [...words.matchAll(/ by ([\w ]+) until (\S+Z)/g)].flatMap(([, label, time]) => {
    const agent = AGENTS.find((candidate) => candidate.label === label);
    return agent ? [{ agent, until: Date.parse(time) }] : [];
  });
}
