import { PareError } from "../errors.ts";
import { logsTelling } from "../log/find_logs.ts";
import { isFoldableText } from "../log/items.ts";
import type { Block } from "../model/block.ts";
import { contentOf, placesOf, placesOfEdit } from "../model/bodies.ts";
import { DROP, type Edit, editOf, type Operation } from "../model/edit.ts";
import type { Selection } from "../model/selection.ts";
import { FORGOTTEN, type Message, type Place, type Session, UNREADABLE } from "../model/session.ts";
import { isStepBlock, placesOfStep, type Step, stepAt } from "../model/steps.ts";
import { messageAt, targetOf, targetsOf } from "../read/address.ts";

/** How a selection is widened. */
export interface ClosureOptions {
  /** How far the drop of a whole message widens: to its turn (the default), or only to its tool pairs. */
  readonly scope?: "turn" | "pair";
  /** Told of each selected message that stays, because the rest of the session cannot do without it. */
  readonly onFixed?: (message: Message) => void;
}

/**
 * Widens a selection until nothing dangles: a call goes with its result, and a whole message with its turn. Folds
 * make the fork flat. The edits come in file order, and closing them again changes nothing.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { readSession } from "../../mod.ts";
 *
 * const session = await readSession("testdata/sample.jsonl");
 * const edits = pairClosure(session, [3], { scope: "pair" });
 * assert.deepEqual(edits.map(({ index, reason }) => [index, reason]), [[3, "requested"], [5, "tool-pair"]]);
 * ```
 */
export function pairClosure(session: Session, selection: readonly Selection[], options: ClosureOptions = {}): Edit[] {
  const closure = new Closure(session, options);
  for (const selected of selection) {
    if (isBlockEdit(session, selected)) closure.add(selected);
    else for (const edit of editsOf(session, selected)) closure.add(edit);
  }
  return closure.close();
}

export function canStub({ kind }: Block): boolean {
  return kind === "result" || kind === "image" || kind === "injected";
}

/** Whether `editsOf` would only copy it. Nearly all that a trim selects is like that. */
function isBlockEdit(session: Session, selected: Selection): selected is Edit {
  if (typeof selected === "number" || !("block" in selected) || selected.block === undefined) return false;
  const { op, path, session_id, id, reason } = selected, message = targetOf(session, selected);
  if (path !== session.path || !session_id || !reason || id !== (message.id ?? undefined)) return false;
  return message.type !== FORGOTTEN &&
    (op === "drop" || (op === "fold" && isStepBlock(message.blocks[selected.block])));
}

/** Folds and stubs are about blocks, so one that names only messages stands for all of their blocks that it fits. */
function editsOf(session: Session, selection: Selection): Edit[] {
  const selected: Exclude<Selection, number> = typeof selection === "number" ? { index: selection } : selection;
  const operation: Operation = selected.op ? selected : DROP, reason = selected.reason ?? "requested";
  const one = "index" in selected, block = one ? selected.block : undefined, messages = targetsOf(session, selected);
  const fits = operation.op === "fold" ? isStepBlock : operation.op === "stub" ? canStub : undefined;
  const edit = (message: Message, at?: number, what = operation): Edit =>
    editOf(session, message, what, reason, at, selected.added_by);
  // A note on several messages stands once, after the last.
  if (!fits) return (operation.op === "note" ? messages.slice(-1) : messages).map((message) => edit(message, block));
  const edits: Edit[] = [];
  for (const { index, type } of messages) {
    if (type === FORGOTTEN) continue;
    for (const place of placesOfEdit(session, { index, block })) {
      const isNamedText = operation.op === "fold" && block !== undefined && isFoldableText(session, place);
      if (!isNamedText && !fits(place.block)) continue;
      // The provider takes its own result back only as it gave it, so the way to shorten one is to fold its step.
      const isHostedStub = operation.op === "stub" && place.block.hosted;
      edits.push(edit(place.message, place.at, isHostedStub ? { op: "fold" } : operation));
    }
  }
  if (edits.length || !one || messages[0].type === FORGOTTEN) return edits;
  const what = operation.op === "fold"
    ? "a call, a result, or a prompt, answer or report named by its block can be folded"
    : "a result, an image or injected text can be stubbed";
  const where = block === undefined ? `@${selected.index}` : `block ${block} of @${selected.index}`;
  throw new PareError("bad-edit", `cannot ${operation.op} ${where}: only ${what}`);
}

/** The copy of a result may have been shortened. */
function isCopy(session: Session, copy: Place, original: Place): boolean {
  const { kind, callId } = copy.block;
  if (kind !== original.block.kind || callId !== original.block.callId) return false;
  return (callId !== undefined && kind !== "image") || contentOf(session, copy) === contentOf(session, original);
}

const STAGE = "pair-closure";
const STRENGTH: Partial<Record<Edit["op"], number>> = { stub: 1, fold: 2, drop: 3 };

class Closure {
  /** By slot: the drop of a whole message, or the strongest edit of a block. */
  readonly #edits: (Edit | undefined)[];
  /** By index: the slot of the message, which those of its blocks follow. */
  readonly #slots: Int32Array;
  readonly #others = new Map<string, Edit>();
  /** Edits whose consequences have not been drawn yet. */
  #fresh: Edit[] = [];
  readonly #widened = new Map<Step, Edit["op"]>();
  readonly #turns = new Set<number>();

  /** By turn. */
  readonly #restated: Map<number | null, Message[]>;
  #logsTelling?: (message: Message) => Place[];

  constructor(readonly session: Session, readonly options: ClosureOptions) {
    const { messages } = session;
    this.#slots = new Int32Array(messages.length + 1);
    for (const { index, blocks } of messages) this.#slots[index + 1] = this.#slots[index] + 1 + blocks.length;
    this.#edits = new Array(this.#slots[messages.length]).fill(undefined);
    this.#restated = Map.groupBy(session.messages.filter(({ restated }) => restated), ({ turn }) => turn);
  }

  add(edit: Edit): void {
    const { op, index, block } = edit, message = this.session.messages[index], strength = STRENGTH[op];
    if (strength === undefined) {
      const key = op === "flatten" ? op : JSON.stringify({ ...edit, reason: undefined, added_by: undefined });
      if (!this.#others.has(key)) this.#others.set(key, edit);
      return;
    }
    if (this.#edits[this.#slots[index]]) return;
    if (block === undefined && message.fixed) return this.options.onFixed?.(message);
    const slot = this.#slots[index] + (block === undefined ? 0 : 1 + block), held = this.#edits[slot];
    if (held && STRENGTH[held.op]! >= strength) return;
    this.#edits[slot] = edit;
    this.#fresh.push(edit);
  }

  close(): Edit[] {
    while (this.#fresh.length) {
      const fresh = this.#fresh;
      this.#fresh = [];
      // Pairs first, so that a message is explained by its closest tie.
      for (const edit of fresh) this.#widenToPairs(edit);
      for (const edit of fresh) this.#widenToCopies(edit);
      if (this.options.scope !== "pair") { for (const edit of fresh) this.#widenToTurn(edit); }
    }
    const isCovered = ({ index, block }: Edit): boolean =>
      block !== undefined && this.#edits[this.#slots[index]] !== undefined;
    const edits = [...this.#others.values()].concat(
      this.#edits.filter((edit): edit is Edit => !!edit && !isCovered(edit)),
    );
    if (!this.#others.has("flatten") && edits.some(({ op }) => op === "fold")) {
      edits.unshift(editOf(this.session, messageAt(this.session, 0), { op: "flatten" }, "notes", undefined, STAGE));
    }
    return edits.sort((a, b) => a.index - b.index || (a.block ?? -1) - (b.block ?? -1));
  }

  #widenToPairs(cause: Edit): void {
    const { op, index, block, added_by } = cause;
    if (op === "stub" || added_by === "relink") return;
    const { session } = this, message = session.messages[index];
    for (let at = block ?? 0; at < (block === undefined ? message.blocks.length : block + 1); at++) {
      const target = message.blocks[at];
      // An image can leave its result, and the step stays.
      if (!target || !isStepBlock(target) || (target.kind === "image" && op === "drop")) continue;
      const step = stepAt(session, message, at)!, done = this.#widened.get(step);
      if (done === op || done === "drop") continue;
      this.#widened.set(step, op);
      for (const place of placesOfStep(step)) {
        const other = place.message;
        if (other === message && place.at === block) continue;
        // The partner's whole message goes if the selection was of whole messages and the step is all that it holds.
        const whole = block === undefined && !other.fixed &&
          other.blocks.every((_, position) => stepAt(session, other, position) === step);
        this.add(editOf(session, other, cause, "tool-pair", whole ? undefined : place.at, STAGE));
      }
    }
  }

  /** A compaction by trimming has said the turn again, and that is what a resume sends. */
  #widenToCopies({ op, index, block, added_by }: Edit): void {
    const { session } = this, message = session.messages[index];
    if (op !== "drop" || added_by === "relink" || message.live || message.turn === null) return;
    if (!this.#restated.size) return;
    const gone = placesOfEdit(session, { index, block });
    let hasCopy = false;
    for (const other of this.#restated.get(message.turn)?.filter((other) => other.index > index) ?? []) {
      const copies = placesOf([other]).filter((place) => gone.some((original) => isCopy(session, place, original)));
      hasCopy ||= copies.length > 0;
      const whole = block === undefined && copies.length > 0 && copies.length === other.blocks.length;
      for (const at of whole ? [undefined] : copies.map(({ at }) => at)) {
        this.add(editOf(session, other, DROP, "copy", at, STAGE));
      }
    }
    if (hasCopy || !gone.some((place) => place.block.kind === "result" || isFoldableText(session, place))) return;
    // A log would go on quoting it, and its range would recall it.
    this.#logsTelling ??= logsTelling(session);
    for (const { message: host, at } of this.#logsTelling(message)) {
      this.add(editOf(session, host, DROP, "copy", at, STAGE));
    }
  }

  #widenToTurn({ index, block, added_by }: Edit): void {
    const { session } = this, { turn, type } = session.messages[index];
    if (block !== undefined || turn === null || type === UNREADABLE || added_by === "relink" || this.#turns.has(turn)) {
      return;
    }
    this.#turns.add(turn);
    for (const message of session.turns[turn].messages) {
      if (!message.fixed) this.add(editOf(session, message, DROP, "turn", undefined, STAGE));
    }
  }
}

/** A selected message that holds a result, and the unselected one that holds its call. */
interface MissingCall {
  readonly result: Message;
  readonly call: Message;
}

/** Where a selection has a result without its call. `cut` stops at these. */
export function missingCalls(session: Session, selected: readonly Message[]): MissingCall[] {
  const chosen = new Set(selected);
  return placesOf(selected).flatMap(({ message, at, block }) => {
    const call = block.kind === "result" ? stepAt(session, message, at)?.call?.message : undefined;
    return call && !chosen.has(call) ? [{ result: message, call }] : [];
  });
}
