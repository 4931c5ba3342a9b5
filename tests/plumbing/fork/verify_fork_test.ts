import assert from "node:assert/strict";
import { readSession, type Session } from "../../../mod.ts";
import { claude, DIALECTS, pi } from "../../support/dialects/mod.ts";
import { forkOf, indexOf, inHome, trimOf } from "../../support/forks.ts";
import { scratch } from "../../support/scratch.ts";
import { type Dialect, install, workingStory } from "../../support/story.ts";

/** The same session, with a writer that passes the lines of each surviving message through `spoil`. */
function withBrokenWriter(session: Session, spoil): Session {
  const { format } = session.agent;
  const writer = (...given: Parameters<typeof format.writer>) => {
    const sound = format.writer(...given), survivor = sound.survivor.bind(sound);
    sound.survivor = (message) => [...survivor(message)].flatMap((line) => spoil(line, message));
    return sound;
  };
  return { ...session, agent: { ...session.agent, format: { ...format, writer } } };
}

function refuses(dialect: Dialect, name: string, cause: RegExp, spoiler: (session: Session) => unknown) {
  Deno.test(`${dialect.name}: the fork of a writer that ${name} is refused`, async () => {
    using home = inHome(scratch());
    const source = await readSession(install(home, dialect, workingStory(4)).path), before = home.files();
    const broken = withBrokenWriter(source, spoiler(source));
    for (const edit of [() => trimOf(broken), () => forkOf(broken, [indexOf(source, "prompt 1")])]) {
      await assert.rejects(edit, { code: "unsafe-fork", message: cause });
    }
    assert.deepEqual(home.files().filter((file) => !before.includes(file) && !file.endsWith("lock")), []);
  });
}

/** Spoils the line of the last answer, on which no other line depends. */
const atLastAnswer = (spoil) => (session: Session) => {
  const last = session.thread.findLast(({ blocks }) => blocks.some(({ kind }) => kind === "answer"));
  return (line, message) => message === last ? spoil(line) : line;
};
const patched = (change) => (line) => ({ ...line, patch: (text) => change(line.patch?.(text) ?? text) });

for (const dialect of DIALECTS) {
  refuses(dialect, "loses a line", /would be lost|no longer be sent/, atLastAnswer(() => []));
  refuses(dialect, "writes a line twice", /twice|no longer be sent/, atLastAnswer((line) => [line, line]));
  refuses(
    dialect,
    "cuts a line short",
    /would be lost|no longer be sent/,
    atLastAnswer(patched((text) => text.slice(0, -1))),
  );
  refuses(
    dialect,
    "changes one character",
    /altered/,
    atLastAnswer(patched((text) => text.replaceAll("answer 3", "answer 8"))),
  );
}

for (const dialect of [claude, pi]) {
  const unpatched = (line) => ({ ...line, patch: undefined, patchEnvelope: undefined });
  refuses(dialect, "forgets to set parents", /no longer be sent/, () => unpatched);
}

refuses(
  claude,
  "writes a session's id that is no JSON",
  /would be lost|no longer be sent/,
  atLastAnswer(patched((text) => text.replace(/("sessionId":)"/, "$1"))),
);

for (const [member, value] of [["sessionId", "no JSON"], ["parentUuid", '"a\nb"'], ["usage", "{"]]) {
  const spoil = (line) => ({
    ...line,
    patchEnvelope: (name, old) => name === member ? value : line.patchEnvelope(name, old),
  });
  refuses(claude, `spoils the ${member} of an envelope`, /would be lost|no longer be sent/, atLastAnswer(spoil));
}
