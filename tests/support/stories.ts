import * as fc from "fast-check";
import { listing, type Story } from "./story.ts";

const step = fc.record({
  tool: fc.constantFrom("read", "bash", "edit"),
  lines: fc.constantFrom(1, 30, 90),
  failed: fc.boolean(),
  image: fc.constantFrom(false, false, false, true),
});
const response = fc.record({
  thinks: fc.boolean(),
  speaks: fc.boolean(),
  steps: fc.array(step, { minLength: 1, maxLength: 3 }),
});
const entry = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      image: fc.boolean(),
      thinks: fc.boolean(),
      responses: fc.array(response, { maxLength: 4 }),
    }),
  },
  { weight: 1, arbitrary: fc.record({ keepsLastTurn: fc.boolean() }) },
);

/** Stories in which every text is different, so that each can be looked for. */
export const stories = fc.array(entry, { minLength: 2, maxLength: 6 }).filter(([first]) => "responses" in first).map(
  (entries): Story => {
    let count = 0;
    const text = (what: string) => `${what} ${count++} é界😀 "quoted".`;
    return entries.map((entry) =>
      "responses" in entry
        ? {
          prompt: text("prompt"),
          image: entry.image,
          responses: [
            ...entry.responses.map(({ thinks, speaks, steps }) => ({
              thinking: thinks ? text("thought") : undefined,
              text: speaks ? text("remark") : undefined,
              steps: steps.map(({ lines, ...step }) => ({
                ...step,
                target: `src/file${count}.ts`,
                result: listing(`readRows${count++}x`, lines),
              })),
            })),
            { thinking: entry.thinks ? text("thought") : undefined, text: text("answer") },
          ],
        }
        : { ...entry, summary: text("summary") }
    );
  },
);
