import type { Block, BlockKind } from "../../model/block.ts";
import { blockText, threadPlaces } from "../../model/bodies.ts";
import { type Fault, faultAt, type FaultCode } from "../../model/fault.ts";
import type { Place, Session } from "../../model/session.ts";

/** What an API's refusal may be about. */
interface Cause {
  readonly words: RegExp;
  /** The faults that give this refusal. */
  readonly codes: readonly FaultCode[];
  /** The blocks to blame if the session shows none of those. */
  suspects?(session: Session, refusal: string): readonly Place[];
  /** The fault that a suspect is given, where less than its removal mends it. */
  readonly blames?: FaultCode;
}

const TOO_LONG = /prompt is too long|input is too long|context.(?:length|window|limit)|maximum context/i;
/** The APIs name the part of the conversation that they refuse by such a path. */
const PATH = /\b(?:messages|input|contents)[.[]\d/;
/** A tool's name or a call's id that every provider takes. */
const PLAIN_NAME = /^[\w-]{1,64}$/;

/** The first whose words are in the refusal counts. */
const CAUSES: readonly Cause[] = [
  { words: TOO_LONG, codes: ["stale-usage"] },
  {
    words: /\.(?:arguments|input)\b.*too long/i,
    codes: ["oversized-call"],
    suspects: overStatedLength("call"),
    blames: "oversized-call",
  },
  { words: /\.output\b.*too long/i, codes: [], suspects: overStatedLength("result") },
  { words: /extra inputs|unknown parameter/i, codes: ["unknown-field"] },
  { words: /input tag|expected tags/i, codes: ["unknown-block"] },
  { words: /tool.reference/i, codes: [], suspects: loadedTools },
  { words: /server_tool_use|srvtoolu_/, codes: ["server-tool", "orphan-result"], suspects: namedCalls },
  {
    words: /signature|`(?:redacted_)?thinking`|thinking blocks?|encrypted.content|'reasoning'|\brs_\w/i,
    codes: ["bad-signature", "scrubbed-thinking", "dangling-thinking"],
    suspects: (session) => threadPlaces(session).filter(({ block }) => block.kind === "thinking"),
  },
  {
    words: /\bpdf\b|\.document\./i,
    codes: ["bad-media", "wrong-media-type", "oversized-image"],
    suspects: (session) => latestMedia(session, ({ block }) => block.pages !== undefined),
  },
  { words: /image exceeds \d+ MB/i, codes: [], suspects: overStatedSize },
  {
    words: /image/i,
    codes: ["bad-media", "wrong-media-type", "oversized-image", "oversized-request"],
    suspects: (session) => latestMedia(session, ({ block }) => block.pages === undefined),
  },
  {
    words: /^\D*413\b|request.too.large|too much media/i,
    codes: ["oversized-request"],
    suspects: (session) => latestMedia(session, () => true),
  },
  { words: /non-empty|non-whitespace/i, codes: ["empty-content", "empty-error"] },
  {
    words: /\.name\b/i,
    codes: ["bad-tool-name"],
    suspects: (session) => callsWhere(session, ({ tool = "" }) => !PLAIN_NAME.test(tool)),
    blames: "bad-tool-name",
  },
  {
    words: /(?:\.id|_id|UseId)\b.*(?:pattern|too long|length)/i,
    codes: ["bad-call-id", "bad-item-id"],
    suspects: (session) => callsWhere(session, ({ callId = "" }) => !PLAIN_NAME.test(callId.split("|")[0])),
    blames: "bad-call-id",
  },
  {
    words: /tool_?use\.input\b|\.arguments\b/i,
    codes: ["bad-arguments", "unparsed-arguments"],
    suspects: namedCalls,
  },
  {
    words: /tool.(?:use|result|call|output)|function.call|call_id|arguments|\.id\b/i,
    codes: [
      "unanswered-call",
      "orphan-result",
      "misplaced-result",
      "repeated-call",
      "repeated-result",
      "bad-call-id",
      "bad-tool-name",
      "bad-item-id",
      "bad-arguments",
      "unparsed-arguments",
    ],
    suspects: namedCalls,
  },
];

/**
 * A session's faults in the light of the refusal that it ends in, if it does. What the API names is an error, even where
 * the client usually copes. A refusal that nothing explains is one that `repair` cannot mend.
 */
export function explainRefusal(session: Session, all: Fault[]): Fault[] {
  const refusal = all.findLast(({ code }) => code === "refused");
  if (!refusal) return all;
  const text = refusal.message, cause = CAUSES.find(({ words }) => words.test(text));
  const faults = all.filter(({ code }) => code !== "refused")
    .map((fault): Fault => cause?.codes.includes(fault.code) ? { ...fault, severity: "error" } : fault);
  const isFound = faults.some(({ code }) => cause?.codes.includes(code));
  const blamed = isFound ? [] : (cause?.suspects?.(session, text) ?? []).map((place) => blame(place, cause!));
  const quoted = { ...refusal, message: `the API said: ${text}` };
  if (isFound || blamed.length) return [...faults, ...blamed, quoted];
  if (TOO_LONG.test(text)) return [...faults, { ...quoted, code: "too-long" }];
  // It may be about the account or a setting, and then the session is not to blame.
  if (!PATH.test(text)) return [...faults, { ...quoted, code: "unexplained-refusal", severity: "warning" }];
  // Any error may explain a refusal in unknown words, but none explains one that names something else.
  const mayBeExplained = !cause && faults.some(({ severity }) => severity === "error");
  return [...faults, mayBeExplained ? quoted : { ...quoted, code: "unexplained-refusal" }];
}

function blame(place: Place, { blames = "refused-block" }: Cause): Fault {
  const { kind, pages } = place.block;
  return faultAt(place, blames, "error", `the API's refusal points to this ${pages ? "PDF" : kind}`);
}

function callsWhere(session: Session, test: (call: Block) => boolean): Place[] {
  return threadPlaces(session).filter(({ block }) => block.kind === "call" && block.callId && test(block));
}

function overStatedLength(kind: BlockKind): Cause["suspects"] {
  return (session, refusal) => {
    const limit = Number(/maximum length (\d+)/.exec(refusal)?.[1] ?? Infinity);
    return threadPlaces(session).filter((place) =>
      place.block.kind === kind && blockText(session, place).length > limit
    );
  };
}

function overStatedSize(session: Session, refusal: string): Place[] {
  const limit = Number(/exceeds (\d+) MB/i.exec(refusal)![1]) * 2 ** 20;
  return threadPlaces(session).filter(({ block: { bytes = 0, pages } }) => !pages && bytes > limit);
}

/** Those that came after the last response, and so were new in the refused request. If none did, all. */
function latestMedia(session: Session, fits: (place: Place) => boolean): Place[] {
  const places = threadPlaces(session),
    isMedia = (place: Place): boolean => place.block.kind === "image" && fits(place);
  const accepted = places.findLastIndex(({ block }) => block.kind === "call" || block.kind === "answer");
  const latest = places.slice(accepted + 1).filter(isMedia);
  return latest.length ? latest : places.filter(isMedia);
}

function namedCalls(session: Session, refusal: string): Place[] {
  const words = new Set(refusal.match(/[\w-]{8,}/g));
  return callsWhere(session, ({ callId = "" }) => words.has(/^[\w-]*/.exec(callId)![0]));
}

/** The results that loaded a tool which is no longer on offer. */
function loadedTools(session: Session, refusal: string): Place[] {
  const name = /reference ['"`]([^'"`]+)/i.exec(refusal)?.[1];
  return threadPlaces(session).filter((place) =>
    place.block.kind === "result" && place.block.use === "load" &&
    (name === undefined || blockText(session, place).split("\n").includes(name))
  );
}
