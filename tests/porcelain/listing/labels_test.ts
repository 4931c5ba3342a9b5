import assert from "node:assert/strict";
import { dayLabel, duration } from "../../../porcelain/listing/details_line.ts";
import { shortIds } from "../../../porcelain/listing/print_entries.ts";

Deno.test("days are named by how long ago they were", () => {
  const days = ["2026-06-03 00:00", "2026-06-02 23:59", "2026-06-01 09:00", "2025-12-31 09:00"];
  assert.deepEqual(
    days.map((day) => dayLabel(day, new Date(2026, 5, 3, 0, 5))),
    ["Today", "Yesterday", "Monday 1 June", "Wednesday 31 December 2025"],
  );
});

Deno.test("a duration has its two largest units, and none if it is short or unknown", () => {
  const minutes = [25, 70, 120, 3065, 0.5, -3, NaN];
  assert.deepEqual(minutes.map((count) => duration(count * 60_000)), ["25m", "1h 10m", "2h", "2d 3h", "", "", ""]);
});

Deno.test("short ids grow until they differ from every other, shown or not", () => {
  const ids = ["019a0000-1111", "019a0000-2222", "5b1f0c3e-7a42"];
  assert.deepEqual([...shortIds(ids.slice(1), ids).values()], ["019a0000-2", "5b1f0c3e"]);
});
