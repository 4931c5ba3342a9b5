import type { CommandRole } from "../entry.ts";
import { onlyLooks } from "./lookups_of.ts";
import type { SimpleCommand } from "./simple_commands.ts";

export const MILESTONE: RegExp =
  /\b(?:git (?:commit|push|merge|rebase|cherry-pick|tag|revert)(?!-)|(?:pr|mr|issue|release) (?:create|merge|close)|publish|deploy)\b/;
const CHECK =
  /^(?:\S*\/)?(?:\w*(?:test|check|lint)s?|--check|build|vet|make|tsc|mypy|ruff|clippy|jest|rspec|verify|compile|golangci-lint|pyright|rubocop|credo|dialyzer|biome)(?:[:-][\w:-]+|\.sh)?$/;
/** The words that follow these are names or text, and no programs. */
const TAKES_TEXT = /^(?:git|gh|echo|printf|cat|rg|grep|find|ls|cd|rm|cp|mv|mkdir|touch|which|for|if|test|\[)$/;
const SETTING = /^\w+=/;
/** These run commands of their own, whose statuses they may hide. */
const RUNS_OTHERS = /^(?:!|(?:\S*\/)?(?:ba|z|s|pw)?sh|powershell|eval)$/;

export function roleOf(commands: readonly SimpleCommand[]): CommandRole | undefined {
  const withoutTexts = commands.map(({ words }) => words.filter((word) => !/^["']/.test(word)).join(" "));
  if (withoutTexts.some((command) => MILESTONE.test(command))) return "milestone";
  return commands.some(isCheck) ? "check" : undefined;
}

export function isCheck({ words }: SimpleCommand): boolean {
  const named = words.filter((word) => !SETTING.test(word)).slice(0, 4);
  return !TAKES_TEXT.test(named[0] ?? "") && named.some((word) => CHECK.test(word));
}

/** Whether an exit code of 0 shows that every program which does anything has succeeded. A pipe or a `;` hides that. */
export function hasOwnStatus(commands: readonly SimpleCommand[]): boolean {
  const first = commands.findIndex((command) => !isPreamble(command));
  const pipefail = commands.slice(0, first).findLast(({ words }) => words[0] === "set" && words.includes("pipefail"));
  const failsPipes = pipefail !== undefined && !pipefail.words.includes("+o");
  return commands.every(({ words, next }, at) => {
    if (next === "||" || next === "&" || words.some((word) => RUNS_OTHERS.test(word))) return false;
    if (words[0] === "export" && isCheck({ words, next })) return false;
    return at < first || at === commands.length - 1 || next === "&&" || (next === "|" && failsPipes);
  });
}

function isPreamble(command: SimpleCommand): boolean {
  const { words } = command;
  return words[0] === "set" || words[0] === "export" || words.every((word) => SETTING.test(word)) || onlyLooks(command);
}
