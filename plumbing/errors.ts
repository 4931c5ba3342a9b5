/** A failure that the user can act on. Anything else that is thrown is a bug in pare. */
export class PareError extends Error {
  /** A stable name for the kind of failure, such as `unknown-format`. */
  readonly code: string;
  /** What to do about it. */
  readonly hint?: string;

  /** `code` is for programs, `message` names the cause, and `hint` says what to do next. */
  constructor(code: string, message: string, hint?: string) {
    super(message);
    this.name = "PareError";
    this.code = code;
    this.hint = hint;
  }
}

/** Turns an operating system's error into one that says what was being done: `fileError("read", path, error)`. */
export function fileError(verb: string, path: string, error: unknown): PareError {
  if (error instanceof PareError) return error;
  // Windows has several wordings for this, in the user's language.
  if (error instanceof Deno.errors.NotFound) return fileError(verb, path, "no such file or directory");
  const cause = (error instanceof Error ? error.message : String(error)).replace(/ \(os error \d+\).*/s, "");
  return new PareError("file", `cannot ${verb} ${path}: ${cause.charAt(0).toLowerCase()}${cause.slice(1)}`);
}

/** What `action` gives. If it fails, the error is that of `fileError`. */
export function onFile<Value>(verb: string, path: string, action: () => Value): Value {
  try {
    return action();
  } catch (error) {
    throw fileError(verb, path, error);
  }
}

/** For steps that some file systems or users cannot take, and that the result can do without. Those give undefined. */
export function wherePossible<Value>(step: () => Value): Value | undefined {
  try {
    return step();
  } catch { /* see above */ }
}

/** For `catch`: a `PareError` gives nothing, and a bug is thrown on. */
export function unlessExpected(error: unknown): undefined {
  if (!(error instanceof PareError)) throw error;
}

/** What `get` gives, or undefined if it throws a `PareError`. */
export function attempt<Value>(get: () => Value): Value | undefined {
  try {
    return get();
  } catch (error) {
    return unlessExpected(error);
  }
}
