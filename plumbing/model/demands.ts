/** Anthropic's Messages API, or OpenAI's Responses API. */
export type Api = "messages" | "responses";

const LONGEST_ARGUMENTS = 2 ** 20;

/**
 * What a client and its API demand of a conversation. The checks are shared: a format that states its demands gets them
 * all, and its writer must then apply each `Change.corrections`.
 */
export interface Demands {
  /** Absent if it is another, or not known. */
  readonly api?: Api;
  /** The call ids that get through. */
  readonly callId: RegExp;
  /** A result comes after its call, before the next response, or right after its call's response. */
  readonly result: "after-call" | "before-response" | "next";
  /** The client sends a call or a result once if one response has it twice. */
  readonly skipsRepeats?: boolean;
}

export function isToolName(name: string, api: Api | undefined): boolean {
  if (api === "responses") return /^[\w-]{1,128}$/.test(name);
  return name !== "" && (api === undefined || name.length <= 200);
}

/** The nearest name that every API takes. */
export function toToolName(name: string): string {
  return /[\w.-]{1,64}/.exec(name)?.[0].replaceAll(".", "_") ?? "unknown_tool";
}

/** Whether a call's input, as JSON, is longer than the Responses API takes. An escape has six characters at most. */
export function exceedsArguments(input: string): boolean {
  return input.length > LONGEST_ARGUMENTS / 6 && JSON.stringify(input).length > LONGEST_ARGUMENTS;
}
