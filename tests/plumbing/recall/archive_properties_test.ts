// Whatever is done to sessions and to the agents' folders, every reference of every session that exists recalls exactly,
// and nothing that a session has dropped shows.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { zstdCompressSync } from "node:zlib";
import { basename, dirname } from "pathe";
import {
  findFolded,
  findSession,
  gc,
  pairClosure,
  pickStale,
  readSession,
  relink,
  rm,
  writeFork,
} from "../../../mod.ts";
import { sweep } from "../../../plumbing/archive/sweep.ts";
import { blockText } from "../../../plumbing/model/bodies.ts";
import { recallReference } from "../../../plumbing/recall/recall_reference.ts";
import { wholeConversation } from "../../../plumbing/recall/whole_conversation.ts";
import { Random } from "../../../scripts/bench/random.ts";
import { claude, codex, copilot, pi } from "../../support/dialects/mod.ts";
import { inHome, sent } from "../../support/forks.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";
import { bash, type Dialect, install, listing, turn } from "../../support/story.ts";
import { age, cleanUp, offeredIn } from "./setup.ts";

const SEEDS = Number(Deno.env.get("PARE_SEEDS") ?? 2), ACTIONS = 22, TURNS = 6;
const VARIABLES = {
  claude: "CLAUDE_CONFIG_DIR",
  codex: "CODEX_HOME",
  pi: "PI_CODING_AGENT_DIR",
  copilot: "COPILOT_HOME",
};

/** Its turns have the same lengths, so that nothing but their content tells one state from another. */
const STORY = Array.from(
  { length: TURNS },
  (_, n) =>
    turn(
      `prompt turn${n}x`,
      `answer turn${n}x`,
      [0, 1].map((k) => bash(`make ${n}${k}`, listing(`turn${n}x${k}`, 20))),
    ),
);

const turnsIn = (text: string) => new Set(Array.from(text.matchAll(/turn(\d)x/g), ([, n]) => Number(n)));

interface Member {
  path: string;
  id: string;
  /** The turns that it has not dropped. */
  turns: Set<number>;
}

class World {
  members: Member[] = [];
  /** What each reference gave when it was first seen. */
  readonly #first = new Map<string, string>();
  readonly #folder: string;

  constructor(readonly home: Scratch, readonly dialect: Dialect, readonly random: Random) {
    const first = install(home, dialect, STORY, { id: this.newId() });
    this.members.push({ ...first, turns: new Set(STORY.keys()) });
    this.#folder = home.join(first.path.slice(home.path.length + 1).split("/")[0]);
  }

  choose<T>(list: readonly T[]): T {
    return list[Math.floor(this.random.fraction() * list.length)];
  }

  newId(): string {
    return `00000000-0000-4000-8000-${String(Math.floor(this.random.fraction() * 1e12)).padStart(12, "0")}`;
  }

  async edit(member: Member, select, dropped?: number) {
    const session = await readSession(member.path), selection = select(session);
    if (!selection.length) return;
    const inPlace = [claude, copilot].includes(this.dialect) && this.choose([true, false]);
    const edits = relink(session, pairClosure(session, selection));
    const { new_path, new_session_id } = await writeFork(session, edits, inPlace ? { inPlace } : { id: this.newId() });
    const turns = member.turns.difference(new Set([dropped]));
    if (inPlace) member.turns = turns;
    else this.members.push({ path: new_path!, id: new_session_id!, turns });
  }

  forget(member: Member) {
    this.members = this.members.filter((other) => other !== member);
  }

  /** A sweep now, and another a month later. */
  async sweeps() {
    await sweep();
    age(this.home, 31);
    await sweep();
  }

  readonly actions: Record<string, (member: Member) => unknown> = {
    trim: (member) => this.edit(member, (session) => pickStale(session, { keep: this.choose([0, 2, 4, 6, 8]) })),
    trimAgain: (member) => this.actions.trim(member),
    cut: (member) => {
      const dropped = this.choose([...member.turns]);
      const isPrompt = (session, message) =>
        message.blocks.some((block, at) => blockText(session, { message, at, block }) === `prompt turn${dropped}x`);
      const select = (session) => session.thread.filter((line) => isPrompt(session, line)).map(({ index }) => index);
      return member.turns.size > 2 && this.edit(member, select, dropped);
    },
    branch: ({ path, id, turns }) => {
      if (path.endsWith(".zst")) return;
      const copy = this.newId(), name = path.replaceAll(id, copy).slice(this.home.path.length);
      this.members.push({
        path: this.home.write(name, Deno.readTextFileSync(path).replaceAll(id, copy)),
        id: copy,
        turns,
      });
    },
    move: (member) => {
      const { path } = member, top = this.dialect === codex ? `${this.#folder}/archived_sessions` : undefined;
      if (this.dialect === copilot) return;
      member.path = `${top ?? `${dirname(dirname(path))}/${this.choose(["a", "b"])}`}/${basename(path)}`;
      Deno.mkdirSync(dirname(member.path), { recursive: true });
      Deno.renameSync(path, member.path);
    },
    compress: (member) => {
      if (this.dialect !== codex || member.path.endsWith(".zst")) return;
      Deno.writeFileSync(`${member.path}.zst`, zstdCompressSync(Deno.readFileSync(member.path)));
      Deno.removeSync(member.path);
      member.path += ".zst";
    },
    cleanUp: (member) => {
      if (this.members.length < 2) return;
      // A program that overwrites a file changes every hard link to it.
      if (this.choose([true, false])) Deno.writeTextFileSync(member.path, "");
      cleanUp(member.path);
      this.forget(member);
    },
    rm: async (member) => {
      if (this.members.length < 2) return;
      await rm([await findSession(member.path)]);
      this.forget(member);
    },
    changeFolder: () => {
      const variable = VARIABLES[this.dialect.name];
      if (Deno.env.has(variable)) Deno.env.delete(variable);
      else Deno.env.set(variable, this.home.mkdir("elsewhere"));
    },
    unmount: async () => {
      // A copy that pare has never seen can be known only by the folder that it lies in.
      await sweep();
      Deno.renameSync(this.#folder, this.home.join("away"));
      await this.sweeps();
      await gc();
      Deno.renameSync(this.home.join("away"), this.#folder);
    },
    sweep: () => this.sweeps(),
    gc: () => gc(),
    gcSuperseded: async () => {
      await gc({ superseded: true });
      this.members = this.members.filter(({ path }) => existsSync(path));
    },
  };

  async check({ path, turns }: Member) {
    const holder = await findSession(path), session = await readSession(holder), live = sent(session).join("\n");
    const assertKept = (shown: unknown) =>
      assert.ok(turnsIn(JSON.stringify(shown)).isSubsetOf(turns), "it was dropped");
    const refs = offeredIn(sent(session).map((text) => JSON.stringify(text)).join("\n"));
    for (const ref of refs) {
      const { blocks, text, warnings } = await recallReference(ref, this.choose([{}, { holder }]));
      const given = JSON.stringify([blocks, text, warnings ?? []]);
      assert.equal(given, this.#first.getOrInsert(ref, given), ref);
      assert.equal(turnsIn(given).size, 1, ref);
      assertKept(given);
    }
    for (const tag of new Set(refs.map((ref) => ref.slice(0, 6)))) {
      assertKept(await recallReference(`${tag}:0-999`, { holder }).catch(({ code }) => assert.ok(code) ?? ""));
    }
    for (const n of STORY.keys()) {
      const whole = live.includes(listing(`turn${n}x0`, 20));
      const { matches, warnings } = await findFolded(session, `turn${n}x0`);
      assert.deepEqual([whole || matches.length > 0, warnings], [turns.has(n), []], `turn ${n}`);
    }
    const moments = await wholeConversation(session);
    assertKept(moments.flatMap(({ session, places }) => places.map((place) => blockText(session, place))));
  }
}

for (const dialect of [claude, codex, pi, copilot]) {
  for (let seed = 1; seed <= SEEDS; seed++) {
    Deno.test(`${dialect.name}: references outlast edits, branches, moves, other folders and sweeps (seed ${seed})`, async () => {
      using home = inHome(scratch());
      const world = new World(home, dialect, new Random(seed * 31 + dialect.name.length)), done: string[] = [];
      try {
        while (done.length < ACTIONS) {
          done.push(done.length ? world.choose(Object.keys(world.actions)) : "trim");
          await world.actions[done.at(-1)!](world.choose(world.members.slice(-3)));
          await world.check(world.choose(world.members));
        }
        await gc();
        for (const member of world.members) await world.check(member);
      } catch (error) {
        throw new Error(`after ${done.join(", ")}`, { cause: error });
      } finally {
        Deno.env.delete(VARIABLES[dialect.name]);
      }
    });
  }
}
