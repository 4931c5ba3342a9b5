import type { Ids } from "../../model/store.ts";
import { derivedHex } from "../shared/ids.ts";

/** The client's ids start with the time in 12 hex digits. A session's count down, so that the latest sorts first. */
function timeDigits(time: number, descending = false): string {
  const count = BigInt(Math.trunc(time)) * 4096n + 1n;
  return BigInt.asUintN(48, descending ? ~count : count).toString(16).padStart(12, "0");
}

export const SESSION_IDS: Ids = {
  form: "an OpenCode session id, which starts with ses_",
  create: () => `ses_${timeDigits(Date.now(), true)}${crypto.getRandomValues(new Uint8Array(7)).toHex()}`,
  parse: (text) => /^ses_[0-9A-Za-z]+$/.test(text) ? text : undefined,
};

/** Makes the ids of one session's messages and parts. Those of one time sort in the order in which they were made. */
export class IdMaker {
  /** Ids are unique in the whole database. */
  readonly #salt: string;
  #count = 0;

  /** With `keepsIds`, what comes from the source keeps its id. */
  constructor(readonly sessionId: string, readonly keepsIds = false) {
    this.#salt = derivedHex([sessionId], 0, 17).slice(0, 9);
  }

  next(prefix: "msg" | "prt", time: number, old: unknown): string {
    if (this.keepsIds && typeof old === "string") return old;
    return `${prefix}_${timeDigits(time)}${(this.#count++).toString(36).padStart(5, "0")}${this.#salt}`;
  }
}
