/** A JSON object from a file that someone else wrote: every field is unknown until it is narrowed. */
export type Json = Record<string, unknown>;

const NO_FIELDS: Json = Object.freeze({});

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value if it is an object, else a frozen empty one, so that fields can be read without checks. */
export function asObject(value: unknown): Json {
  return isObject(value) ? value : NO_FIELDS;
}

/** The objects in an array, and none for anything else. */
export function asObjects(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

/** The object that `text` holds, or undefined if it is not JSON or not an object. */
export function parseObject(text: string): Json | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
