import { asObject, asString } from "../../jsonl/json.ts";
import type { Fork } from "../../model/plan.ts";
import type { About, Session } from "../../model/session.ts";

/** What pare writes into a session to say where it came from. The fields have these names in every format. */
export interface Origin {
  readonly origin?: string;
  readonly forked_at?: string;
}

/** An edit in place is no new session, and keeps the origin that its source had. */
export function originOfFork({ id, about }: Pick<Session, "id" | "about">, fork: Fork): Origin {
  return fork.inPlace ? { origin: about.origin, forked_at: about.forkedAt } : { origin: id, forked_at: fork.time };
}

/** The first origin in a session counts. */
export function learnOrigin(value: unknown, about: About): void {
  const { origin, forked_at } = asObject(value);
  about.origin ??= asString(origin);
  about.forkedAt ??= asString(forked_at);
}
