import assert from "node:assert/strict";
import { AtomicFile } from "../../../plumbing/storage/atomic_file.ts";
import { strandedCopies, swapFile } from "../../../plumbing/storage/swap_file.ts";
import { lacks } from "../../support/lacks.ts";
import { type Scratch, scratch } from "../../support/scratch.ts";

/** Swaps "old" for "new", and lets a writer act at the worst moments: just before and just after the rename. */
async function swap(home: Scratch, before: (path: string) => void, after: (path: string) => void = () => {}) {
  const path = home.write("session", "old\n");
  using file = new class extends AtomicFile {
    override replace() {
      before(path);
      super.replace();
      after(path);
    }
  }(path, 0o600);
  file.writeText("new\n");
  await swapFile(file, Deno.statSync(path));
}

const append = (line: string) => (path: string) => Deno.writeTextFileSync(path, `${line}\n`, { append: true });
const changed = { code: "source-changed" };

Deno.test("a line that is appended just after the rename follows the new content", async () => {
  using home = scratch();
  await swap(home, () => {}, append("after"));
  assert.deepEqual([home.read("session"), home.files()], ["new\nafter\n", ["session"]]);
});

Deno.test("a line that slips in after the last check brings the old file back, with all later lines", async () => {
  using home = scratch();
  await assert.rejects(swap(home, append("before"), append("after")), changed);
  assert.deepEqual([home.read("session"), home.files()], ["old\nbefore\nafter\n", ["session"]]);
});

Deno.test("a writer that opens the old file at the last moment, and writes much later, loses nothing", {
  ignore: lacks("a writer check"),
}, async () => {
  using home = scratch();
  let writer!: Deno.FsFile;
  await assert.rejects(swap(home, (path) => writer = Deno.openSync(path, { append: true })), changed);
  writer.writeSync(new TextEncoder().encode("late\n"));
  writer.close();
  assert.equal(home.read("session"), "old\nlate\n");
});

Deno.test("when the old file goes back, a slow writer of the new one is waited for", {
  ignore: lacks("a writer check"),
}, async () => {
  using home = scratch();
  const slowly = (path: string) => {
    const writer = Deno.openSync(path, { append: true });
    setTimeout(() => (writer.writeSync(new TextEncoder().encode("slow\n")), writer.close()), 50);
  };
  await assert.rejects(swap(home, append("before"), slowly), changed);
  assert.equal(home.read("session"), "old\nbefore\nslow\n");
});

Deno.test("of the copies that killed swaps left, only one that gained lines is kept", () => {
  using home = scratch();
  const path = home.write("session", "new\n"), grown = home.write(".session.00000001.4.pare", "old\nline\n");
  home.write(".session.00000002.4.pare", "old\n");
  Deno.linkSync(path, home.join(".session.00000003.2.pare"));
  assert.deepEqual(strandedCopies(path), [grown]);
  assert.deepEqual(home.files(), [".session.00000001.4.pare", "session"]);
});
