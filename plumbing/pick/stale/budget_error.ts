import { PareError } from "../../errors.ts";

/** What a trim must keep is larger than the budget. */
export class BudgetError extends PareError {
  /** The least budget that would do. */
  readonly floor: number;

  /** Both are context tokens. */
  constructor(budget: number, floor: number) {
    super(
      "over-budget",
      `a budget of ${budget} tokens is below this session's floor of ${floor}: a trim always keeps the prompts, the ` +
        "instructions and the latest step",
      "Raise the budget, or cut whole turns first: `pare info` shows the heavy ones.",
    );
    this.floor = floor;
  }
}
