import type { Session } from "../../plumbing/model/session.ts";
import { shortId } from "../../plumbing/model/text.ts";
import { plainLine } from "../output/plain.ts";
import { bold, dim } from "../output/style.ts";
import { spread } from "./frame/layout.ts";

/** A session's title, with its agent and the start of its id. */
export function titleLine({ agent, id }: Pick<Session, "agent" | "id">, title: string, columns: number): string {
  return spread(` ${bold(plainLine(title))}`, dim(`${agent.label} · ${shortId(plainLine(id))} `), columns);
}
