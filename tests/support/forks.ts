import {
  catMsg,
  checkSession,
  pairClosure,
  pickRepairs,
  pickStale,
  readSession,
  relink,
  type Selection,
  type Session,
  type TrimOptions,
  writeFork,
} from "../../mod.ts";
import { parseLog } from "../../plumbing/log/parse_log.ts";
import type { Scratch } from "./scratch.ts";

/** Points the library at a scratch home until that is disposed of, so that it sees no real agent's or state folder. */
export function inHome(home: Scratch): Scratch {
  const homes = ["HOME", "USERPROFILE"], before = Deno.env.toObject();
  const others = Object.keys(before).filter((name) => /^(XDG_|(LOCAL)?APPDATA|CLAUDE|CODEX|PI_|CURSOR)/.test(name));
  for (const name of others) Deno.env.delete(name);
  for (const name of homes) Deno.env.set(name, home.path);
  const remove = home[Symbol.dispose].bind(home);
  home[Symbol.dispose] = () => {
    for (const name of [...homes, ...others]) name in before ? Deno.env.set(name, before[name]) : Deno.env.delete(name);
    remove();
  };
  return home;
}

/** Runs a selection through the stages, and reads the fork back from its file. */
export async function forkOf(session: Session, selection: readonly Selection[], scope?: "turn" | "pair") {
  const record = await writeFork(session, relink(session, pairClosure(session, selection, { scope })));
  const path = record.new_path!;
  return { record, path, text: Deno.readTextFileSync(path), session: await readSession(path) };
}

export const trimOf = (session: Session, options?: TrimOptions) => forkOf(session, pickStale(session, options));
export const repairOf = (session: Session) => forkOf(session, pickRepairs(session, { warnings: true }));

/** The text of each message that a resume sends, in order. */
export function sent(session: Session): string[] {
  const indices = session.thread.filter(({ live, blocks }) => live && blocks.length).map(({ index }) => index);
  return [...catMsg(session, indices)].map(({ text }) => text);
}

/** The index of the first message that has this text. */
export function indexOf(session: Session, text: string): number {
  const message = [...catMsg(session)].find((message) => message.text.includes(text));
  if (!message) throw new Error(`no message has "${text}"`);
  return message.index;
}

/** The references in a fork's file. Those in its logs get their tags. */
export function referencesIn(text: string): string[] {
  const found = text.match(/"<pare-note>\\npare folded (?:[^"\\]|\\.)*"|\b\d{6}:\d+[a-z]{3}\b/g) ?? [];
  const inLog = (log: string) => parseLog(log).flatMap((entry) => "reference" in entry && entry.reference || []);
  return [...new Set(found.flatMap((match) => match.startsWith('"') ? inLog(JSON.parse(match)) : match))];
}

export const errorsOf = (session: Session) => checkSession(session).filter(({ severity }) => severity === "error");
