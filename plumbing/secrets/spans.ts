/** From a start up to, and not including, an end. */
export type Span = readonly [start: number, end: number];

/** The spans in order, with those that overlap, or are less than `gap` apart, made one. */
export function merged(spans: readonly Span[], gap = 0): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && start < last[1] + gap) result[result.length - 1] = [last[0], Math.max(end, last[1])];
    else result.push([start, end]);
  }
  return result;
}

/** `text` with `mask` in the place of each span. The spans are in order, and do not overlap. */
export function masked(text: string, spans: readonly Span[], mask: string): string {
  let result = "", done = 0;
  for (const [start, end] of spans) {
    result += text.slice(done, start) + mask;
    done = end;
  }
  return result + text.slice(done);
}
