import { asObject, asString, type Json } from "../../jsonl/json.ts";

const RECALL = "pare recall ";

/** The input for pare's recall tool that does what a shell command does, if the command only recalls references. */
export function recallInput(command: string): Json | undefined {
  const ref = command.slice(RECALL.length);
  return command.startsWith(RECALL) && /^\d{6}:\S+( \d{6}:\S+)*$/.test(ref) ? { ref } : undefined;
}

/** A call of pare's recall tool as the shell command that it stands for, by which a log is known. */
export function recallCommand(input: unknown): string {
  const ref = asString(asObject(input).ref), find = asString(asObject(input).find);
  return RECALL + [ref, find && `--find ${JSON.stringify(find)}`].filter(Boolean).join(" ");
}
