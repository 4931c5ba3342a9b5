import assert from "node:assert/strict";
import { PARE_BIN } from "../support/run_pare.ts";
import type { Item, Lab } from "./harness/mod.ts";

/** Runs pare beside the client, where `pare` itself is not on the PATH. */
export function setup(lab: Lab, words = "--yes") {
  return lab.shell(`'${PARE_BIN}' setup ${words}`);
}

export async function setUp(lab: Lab): Promise<void> {
  const { failure } = await setup(lab);
  assert.equal(failure, undefined);
}

/** The prompts, answers, images and instructions that `fork` sends and `compacted` does not. */
export function lacking(fork: { items: Item[] }, compacted: { items: Item[] }): Item[] {
  const squeezed = (text: string) => text.replace(/<\/?system-reminder>|\s+/g, "");
  const sent = squeezed(compacted.items.map(({ text }) => text).join(""));
  const images = ({ items }) => items.filter(({ kind }) => kind === "image");
  // The client joins its own texts in any order, so each paragraph is looked for by itself.
  const texts = fork.items.filter(({ kind }) => ["prompt", "answer", "injected"].includes(kind))
    .flatMap((item) => item.kind === "injected" ? item.text.split("\n\n").map((text) => ({ ...item, text })) : item);
  return [
    ...texts.filter(({ text }) => !sent.includes(squeezed(text))),
    ...images(fork).slice(images(compacted).length),
  ];
}
