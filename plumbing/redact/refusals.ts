// Why a string must not be masked. No reason repeats the string.
import { isSecretValue } from "../secrets/looks.ts";
import { linesOf } from "../secrets/needles.ts";

const SHORTEST = 8;
const LONGEST = 16_384;
/** Below this length, only a string with digits or symbols among its letters is unlike ordinary text. */
const PLAIN_LENGTH = 16;
const MOST_PLAIN_OCCURRENCES = 200;

export const STRUCTURAL = "sessions need it as it is: it is in an id, a name of a field or a project's path";

export function refusalByForm(secret: string): string | undefined {
  const lines = linesOf(secret);
  if (secret.length > LONGEST) return `it is longer than ${LONGEST} characters`;
  if (!lines.length || lines.some((line) => new Blob([line.replaceAll("\\", "")]).size < SHORTEST)) {
    return `it is shorter than ${SHORTEST} characters, so other text would be masked with it`;
  }
  if (new Set(secret).size < 4) return "it only repeats a few characters, so other text would be masked with it";
  const isPlain = secret.length < PLAIN_LENGTH && /^(?:[A-Z]?[a-z ]+|[A-Z ]+|\d{0,9})$/.test(secret);
  return isPlain ? "it reads like an ordinary word or number, so other text would be masked with it" : undefined;
}

export function refusalByCount(secret: string, occurrences: number): string | undefined {
  const isCommon = occurrences > MOST_PLAIN_OCCURRENCES && !secret.includes("\n") &&
    !isSecretValue(secret, "password: ");
  return isCommon ? `it does not look like a secret, and it stands in ${occurrences} places` : undefined;
}
