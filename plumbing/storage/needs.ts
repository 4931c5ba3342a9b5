/** The compacted history that a flat fork left out. */
export interface CompactedHistory {
  /** The id of the snapshot that has it. */
  readonly source: string;
  /** How many lines that session had when it was forked. */
  readonly lines: number;
  /** The indices of those that the edit removed or changed on purpose. */
  readonly dropped: readonly number[];
}

/** What a session needs from pare's state folder. The log says it of a session, and a snapshot's label of its content. */
export interface Needs {
  /** The ids of the snapshots that its references and its history lead to. Those may need others in turn. */
  readonly sources: readonly string[];
  /** Null if it has none to show. Absent if an earlier pare or the agent made the session, so that nobody knows. */
  readonly history?: CompactedHistory | null;
}
