import { isObject, type Json } from "../../jsonl/json.ts";
import type { Fault } from "../../model/fault.ts";
import type { Message } from "../../model/session.ts";

/**
 * The members that an object must have. Each has the value that stands in for a missing one, which also shows its type.
 * An object gives the shape of a member, and an array that of each of its elements. Those two may be absent or null.
 */
export interface Shape {
  readonly [name: string]: string | number | boolean | Shape | readonly [Shape];
}

/** The first member that `value` lacks, as a path such as `attachments.displayName`. */
export function lackingField(value: Json, shape: Shape): string | undefined {
  for (const name in shape) {
    const wanted = shape[name], member = value[name];
    if (typeof wanted !== "object") {
      if (typeof member !== typeof wanted) return name;
    } else if (member !== undefined && member !== null) {
      if (Array.isArray(member) !== Array.isArray(wanted)) return name;
      for (const inner of Array.isArray(member) ? member : [member]) {
        if (!isObject(inner)) return name;
        const lacking = lackingField(inner, innerShape(wanted));
        if (lacking) return `${name}.${lacking}`;
      }
    }
  }
}

/** Gives `value` all that `lackingField` asks for. What has the wrong type is converted where it can be. */
export function fillFields(value: Json, shape: Shape): void {
  for (const [name, wanted] of Object.entries(shape)) {
    const member = value[name];
    if (typeof wanted !== "object") {
      if (typeof member === typeof wanted) continue;
      const isText = typeof wanted === "string" && member !== undefined && member !== null;
      value[name] = isText ? JSON.stringify(member) : wanted;
    } else if (member !== undefined && member !== null) {
      const objects = [member].flat().filter(isObject);
      for (const inner of objects) fillFields(inner, innerShape(wanted));
      value[name] = Array.isArray(wanted) ? objects : objects[0];
    }
  }
}

function innerShape(wanted: Shape | readonly [Shape]): Shape {
  return Array.isArray(wanted) ? wanted[0] : wanted as Shape;
}

/** A fault for each line whose reader found that it `lacks` a field. */
export function missingFields(lines: readonly Message<{ readonly lacks?: string }>[]): Fault[] {
  return lines.filter(({ facts }) => facts.lacks !== undefined).map(({ index, facts }) => (
    { code: "missing-field", severity: "error", index, message: `the line has no valid \`${facts.lacks}\`` }
  ));
}
