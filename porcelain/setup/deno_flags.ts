/** Left alone, V8 lets the heap grow to four times what is in use. Below 160 MB it need not collect at all. */
export const HEAP_FLAGS = "--initial-old-space-size=160,--heap-growing-percent=12";

/**
 * A command ends before TurboFan has earned what it costs, and Maglev earns it only on the busiest functions. A regular
 * expression that runs at all runs many times, so it is compiled once, to machine code.
 */
const COMPILER_FLAGS = "--max-opt=2,--invocation-count-for-maglev=1000,--no-regexp-tier-up";

/** What stands between `deno run` and pare's bundle. */
export const DENO_FLAGS: readonly string[] = [
  ...["-A", "--no-config", "--no-lock", "--no-npm", "--no-remote"],
  // Otherwise Deno reads every command's chunk before it starts one.
  "--unstable-lazy-dynamic-imports",
  // Deno caches a module's code before it runs, so functions that V8 compiled lazily would be compiled on every run.
  // A small young generation is reused, where a growing one keeps touching fresh memory.
  `--v8-flags=--no-lazy,--min-semi-space-size=4,--max-semi-space-size=4,${HEAP_FLAGS},${COMPILER_FLAGS}`,
];
