import assert from "node:assert/strict";
import { SecondThread } from "../../plumbing/second_thread.ts";

const MODULE = import.meta.resolve("../../plumbing/second_thread.ts");

async function answerOf(code: string, job: number) {
  const text = `import { serveJob } from ${JSON.stringify(MODULE)}; ${code}`;
  using thread = new SecondThread(new URL(`data:text/javascript,${encodeURIComponent(text)}`), job);
  return await thread.answer;
}

Deno.test("a second thread gives its answer, and none if its work fails or it cannot start", async () => {
  assert.equal(await answerOf("serveJob((n) => n * 2)", 21), 42);
  assert.equal(await answerOf("serveJob(() => { throw new Error() })", 21), undefined);
  assert.equal(await answerOf("throw new Error('a thread that fails on purpose')", 21), undefined);
});
