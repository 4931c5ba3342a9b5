import type { FaultCode } from "./fault.ts";

/** In the order in which a breakdown lists them. */
export const BLOCK_KINDS = ["prompt", "answer", "thinking", "call", "result", "image", "injected"] as const;
/** What a block is, in words that hold for every agent. */
export type BlockKind = typeof BLOCK_KINDS[number];

/** What a step is for, where its result can tell as well as its call. */
export type StepUse =
  | "delegate" // asks a subagent for a report
  | "reply" // carries the user's own words: an answer to a question, or a refusal
  | "load" // loads a tool or a skill, which is lost with it
  | "launch"; // only starts work in the background

export type CallUse =
  | StepUse
  | "read" // reads the file that is its target
  | "search" // looks for files or text: its target is the pattern
  | "run" // runs its target in a shell
  | "poll" // waits for, or asks after, the process that is its `task`
  | "stop" // ends the process or the subagent that is its `task`
  | "edit" // changes the file that is its target
  | "draft" // writes or changes the file in which the client keeps the plan
  | "plan" // states the whole plan, so the latest one counts
  | "tasks" // states the whole task list, so the latest one counts
  | "task" // adds or changes one task
  | "task-done"; // closes one task

/** Injected text without a use is a standing instruction. */
export type InjectedUse =
  | "summary" // stands for compacted history
  | "reminder" // superseded by a later one of the same series
  | "snapshot" // a file's contents or diagnostics at the time
  | "output" // what a command of the user's printed
  | "report" // what a background task reported
  | "remark" // about one call, and of no use without it: that its task has ended, or what a hook made of it
  | "listing" // the tools, skills or agents on offer, which the client announces afresh when they are missing
  | "skill" // instructions that can be loaded again
  | "note"; // pare's own

/** What the user typed, or what the assistant said. */
interface Speech {
  readonly kind: "prompt" | "answer";
}

interface Thinking {
  readonly kind: "thinking";
  /** Bound thinking is refused by the API once anything before it has changed. */
  readonly use?: "bound";
}

export interface Call {
  readonly kind: "call";
  readonly use?: CallUse;
  /** Pairs it with its result. A call without one ran on the provider's side. */
  readonly callId?: string;
  /** The provider ran it, and gave the result in a response. */
  readonly hosted?: boolean;
  readonly tool?: string;
  /** What it acts on: a path, a command, a pattern. */
  readonly target?: string;
  /** The further files that a patch changes. */
  readonly otherTargets?: readonly string[];
  /** The model's own few words on it, for where the target is too long to show. For an edit, `$ ` and what it also runs. */
  readonly caption?: string;
  /** The id of the task that it changes or closes, or of the background work that it addresses. */
  readonly task?: string;
}

export interface Result {
  readonly kind: "result";
  /** `log` says only that the text starts as a log does, as any output can. `isLog` tells whether the step is one. */
  readonly use?: StepUse | "log";
  readonly callId?: string;
  /** The provider's own, which it takes back only as it gave it. */
  readonly hosted?: boolean;
  /** Undefined where the client does not say, as for a command without an exit code. */
  readonly failed?: boolean;
  /** The id that a new task was given, or that of work which is still running. Empty for the one that its call names. */
  readonly task?: string;
}

/** A picture, or a PDF. */
interface Image {
  readonly kind: "image";
  /** Set for an image inside a result. */
  readonly callId?: string;
  /** Which prompt it came with, where one message holds several. */
  readonly promptNumber?: number;
  readonly pixels?: { readonly width: number; readonly height: number };
  /** Set for a PDF. */
  readonly pages?: number;
  /** What its data adds to a request. */
  readonly bytes?: number;
}

/** Text that the client or pare added to the conversation. */
interface Injected {
  readonly kind: "injected";
  readonly use?: InjectedUse;
  /** The client's name for this sort of text. A report has one only if it is no subagent's. */
  readonly tool?: string;
  /** The file of a snapshot, or the author of a report. */
  readonly target?: string;
  /** It tells the model of the current plan or of open tasks, whose own steps may have been compacted away. */
  readonly states?: "plan" | "tasks";
  /** What a reminder is about. */
  readonly series?: string;
  /** The id of the call that a remark or a report is about. */
  readonly aboutCall?: string;
  /** The id of the background work whose end it tells, and whether that failed. */
  readonly task?: string;
  readonly failed?: boolean;
}

/** @internal */
type Variant = Speech | Thinking | Call | Result | Image | Injected;
type FieldOf<Union> = Union extends unknown ? keyof Union : never;
/** @internal Declares the other variants' fields as absent, so that any field can be read without narrowing first. */
type Exclusive<One> = One extends unknown
  ? One & { readonly [Field in Exclude<FieldOf<Variant>, keyof One>]?: undefined }
  : never;

/** What an agent's reader says about a block. Policies decide by `kind` and `use`, never by a tool's name. */
export type BlockTraits = Exclusive<Variant> & {
  /** Damage that shows in the block alone. */
  readonly flaw?: FaultCode;
};

/** What a block is for, in words that hold for every agent. */
export type Use = NonNullable<BlockTraits["use"]>;

/** One replacement in a file. A file that is written whole has no `before`. */
export interface FileChange {
  /** Set in a patch, which may change several files. */
  readonly path?: string;
  readonly before: string;
  readonly after: string;
}

/** A block with its content, as it lies in its record. An agent may add fields, to find it again when editing. */
export type Part = BlockTraits & {
  /** What the model reads. For a call, its input. */
  readonly text: string;
  /** Context tokens that are not text, such as encrypted reasoning. Images are priced for the agent. */
  readonly opaqueTokens?: number;
  /** Where in `text` the substance starts, after a preamble. A shortened block keeps what follows this. */
  readonly lead?: number;
  /** For a call that edits: what it changes. */
  readonly changes?: () => readonly FileChange[];
  /** Shown to people, and never sent. */
  readonly unsent?: boolean;
  /** A slash command, which is a prompt if it starts work. Only `link` can tell, so a listing takes it as a last resort. */
  readonly command?: boolean;
  readonly image?: { readonly mediaType: string; readonly base64: string; readonly document?: boolean };
};

/** A block without its content, as the index holds it. */
export type Block = BlockTraits & {
  /** Estimated cl100k tokens of the text that is sent. `blockTokens` turns this into context tokens. */
  readonly textTokens: number;
  /** Context tokens that are not text: an image's pixels, encrypted reasoning. */
  readonly opaqueTokens: number;
  /** A hash of a sample of the text. References hold it, so its method never changes. For equality see `contentOf`. */
  readonly digest: number;
  /** An earlier edit has shortened it. */
  readonly stubbed: boolean;
  /** Held only near the end of a session. Use `blockText`. */
  readonly text?: string;
};

/** The same text as a block of another kind, where other messages show that its own record misled. */
export function withKind(block: Block, kind: "prompt" | "injected"): Block {
  return { ...block, kind, use: undefined } as Block;
}
