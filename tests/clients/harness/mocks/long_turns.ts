/** Plays turns of many steps. It counts them itself, since a compaction takes them out of the history. */
export class LongTurns {
  readonly #played = new Map<string, number>();

  /** The next shell command of the turn that `prompt` started, until it has had `steps`. Each prints about 20 kB. */
  next(prompt: string, steps: number): string | undefined {
    const step = (this.#played.get(prompt) ?? 0) + 1;
    if (step > steps) return undefined;
    this.#played.set(prompt, step);
    return `seq -f 'output of step ${step}, line %g of a long log' 480`;
  }
}
