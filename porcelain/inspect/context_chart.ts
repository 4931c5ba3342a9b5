import type { TimelinePoint } from "../../plumbing/cost/session_costs.ts";
import { localTime } from "../../plumbing/find/listing/local_time.ts";
import { compact } from "../output/numbers.ts";
import { blue, cyan, dim, gray, green, terminalWidth } from "../output/style.ts";

const ROWS = 10;
const AXIS_WIDTH = 7;
const WIDEST = 110;
/** The columns that one request takes at most. */
const WIDEST_REQUEST = 4;
const EIGHTHS = " ▁▂▃▄▅▆▇█";
const COLD = "*";
const COMPACTION = "▲";

/** The requests that share a column, by their largest context. */
interface Column {
  /** The smaller of the real size and the estimate for the other case, and the larger. */
  readonly low: number;
  readonly high: number;
  readonly mark: string;
}

/**
 * The context at each request, from left to right, with cold returns and compactions marked below. What lies between
 * the real size and the estimate is shaded, and `shadeLabel` says what that is. Without a label there is no estimate.
 */
export function contextChart(timeline: readonly TimelinePoint[], shadeLabel?: string): string[] {
  const room = Math.max(20, Math.min(WIDEST, terminalWidth()) - AXIS_WIDTH - 1);
  const width = Math.min(room, timeline.length * WIDEST_REQUEST);
  const columns = Array.from({ length: width }, (_, at) => {
    const from = Math.floor(at * timeline.length / width), to = Math.floor((at + 1) * timeline.length / width);
    const isFirst = at === 0 || Math.floor((at - 1) * timeline.length / width) < from;
    return columnOf(timeline.slice(from, Math.max(to, from + 1)), shadeLabel !== undefined, isFirst);
  });
  const top = Math.max(...columns.map(({ high }) => high));
  const rows = Array.from({ length: ROWS }, (_, at) => {
    const row = ROWS - 1 - at, label = at === 0 ? compact(top) : at === ROWS / 2 ? compact(top / 2) : "";
    const cells = columns.map(({ low, high }) => cellOf(ROWS * low / top - row, ROWS * high / top - row));
    return `${dim(`${label.padStart(AXIS_WIDTH - 2)} ${label ? "┤" : "│"}`)}${cells.join("")}`.trimEnd();
  });
  const axis = columns.map(({ mark }) => mark === COLD ? blue(mark) : mark ? green(mark) : dim("─")).join("");
  const legend = [
    columns.some(({ low, high }) => high > low) && `${gray("░")} ${shadeLabel}`,
    timeline.some(({ cold_return }) => cold_return) && `${blue(COLD)} cold return`,
    timeline.some(({ compaction }) => compaction) && `${green(COMPACTION)} compaction`,
  ].filter(Boolean).join("   ");
  const margin = " ".repeat(AXIS_WIDTH);
  return [
    ...rows,
    dim(`${"0".padStart(AXIS_WIDTH - 2)} └`) + axis,
    ...[dim(timesOf(timeline, width)), legend].filter(Boolean).map((line) => margin + line),
  ];
}

function columnOf(points: readonly TimelinePoint[], hasEstimate: boolean, isFirst: boolean): Column {
  let real = 0, other = 0;
  for (const { context_tokens, other_context_tokens } of points) {
    real = Math.max(real, context_tokens);
    other = Math.max(other, hasEstimate ? other_context_tokens ?? context_tokens : context_tokens);
  }
  const isCompacted = points.some(({ compaction }) => compaction);
  const isCold = points.some(({ cold_return }) => cold_return);
  const mark = !isFirst ? "" : isCompacted ? COMPACTION : isCold ? COLD : "";
  return { low: Math.min(real, other), high: Math.max(real, other), mark };
}

/** `low` and `high` say how much of the cell's height each reaches. */
function cellOf(low: number, high: number): string {
  const isShaded = high >= 0.5 && high - low >= 0.5;
  if (isShaded) return low >= 0.5 ? cyan("█") : gray("░");
  const eighths = Math.max(0, Math.min(8, Math.round(8 * low)));
  return eighths ? cyan(EIGHTHS[eighths]) : " ";
}

/** The times of the first, the middle and the last request, as far as there is room. */
function timesOf(timeline: readonly TimelinePoint[], width: number): string {
  const [first, middle, last] = [0, timeline.length >> 1, timeline.length - 1].map((at) => timeline[at].time)
    .map((time) => time ? localTime(time) : "");
  const short = (time: string): string => time.slice(first.slice(0, 10) === last.slice(0, 10) ? 11 : 5);
  const start = width >= 56 ? first.padEnd((width - short(middle).length) >> 1) + short(middle) : first;
  return start.length + short(last).length + 2 > width ? start : start + short(last).padStart(width - start.length);
}
