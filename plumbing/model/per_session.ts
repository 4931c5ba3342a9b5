import type { Session } from "./session.ts";

/** Remembers what `derive` gives for each session. A session never changes, and several stages ask for the same. */
export function perSession<T>(derive: (session: Session) => T): (session: Session) => T {
  const derived = new WeakMap<Session, T>();
  return (session) => derived.get(session) ?? derived.set(session, derive(session)).get(session)!;
}
