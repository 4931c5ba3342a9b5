import assert from "node:assert/strict";
import { syncFile } from "../../../plumbing/storage/open_files.ts";
import { lacks } from "../../support/lacks.ts";

Deno.test("a volume that cannot sync can still be written to", { ignore: lacks("/proc") }, () => {
  using file = Deno.openSync("/proc/self/comm");
  assert.throws(() => file.syncSync());
  syncFile(file);
});

Deno.test("a sync that finds the disk full is a failure", () => {
  const syncSync = () => {
    throw new Error("No space left on device (os error 28)");
  };
  assert.throws(() => syncFile({ syncSync }), /No space/);
});
