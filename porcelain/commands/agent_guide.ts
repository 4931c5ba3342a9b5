import guide from "../../AGENTS.md" with { type: "text" };
import { command } from "../cli/command.ts";
import { writeOut } from "../output/print.ts";

export default command({
  args: "",
  description: "Prints the guide for an agent that drives pare: the workflow, the JSON, and recipes with jq.",
  examples: ["pare agent-guide"],
  flags: {},
  run: (): void => writeOut(guide),
});
