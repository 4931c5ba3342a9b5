async function* linesOf(stream: ReadableStream) {
  let rest = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}

/** Talks to a child that speaks JSON lines. `next` gives the first unclaimed line that passes `test`. */
export function jsonLines(child: Deno.ChildProcess) {
  const writer = child.stdin.getWriter(), complaints = child.stderr.text(), inbox = [];
  const lines = linesOf(child.stdout);
  return {
    unclaimed: inbox,
    send: (message) => writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)),
    async next(test) {
      while (!inbox.some(test)) {
        const { done, value } = await lines.next();
        if (done) throw new Error(`the client stopped: ${(await complaints).slice(-600)}`);
        if (value.startsWith("{")) inbox.push(JSON.parse(value));
      }
      return inbox.splice(inbox.findIndex(test), 1)[0];
    },
    async close() {
      await writer.close();
      await Promise.all([child.status, Array.fromAsync(lines)]);
    },
  };
}
