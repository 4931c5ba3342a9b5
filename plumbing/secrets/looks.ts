// Whether a word looks like a secret, rather than like code, prose or an example.

const PLACEHOLDER =
  /x{5}|\*{3}|\.{3}|…|your|redacted|masked|changeme|placeholder|^(?:password|passwd|secret|postgres|undefined|required|optional)$/i;
/** A variable, a call, a member, a template, a path or a URL. */
const CODE = /^(?:[$<{([%#*&!@~/.:=|-]|[A-Za-z_]\w*(?:[(\[<]|\??\.[A-Za-z_]|::|->)|\w+:\/\/|urn:)|\$[{(]|\{\{/;
/** What can be read as a word in a name: `get`, `Session`, `_FILES`. */
const WORD = /[A-Z]?(?=[a-z]{2})[a-z]*[aeiouy][a-z]*|[AEIOU][a-z]{2,}|(?<=^|[_/-])[A-Z]{2,}(?=$|[_/-])|[_/-]/g;
const UNSPEAKABLE = /[^aeiouy]{5}|q[^u]/;
/** Anything longer is data. Longer keys have a prefix or a name. */
const LONGEST_KEY = 120;
const LONGEST_NAME = 32;
const LAST_NAME = /([\w-]+)(?: is)?(?:\W|\\t)*$/;
const SURE_NAME =
  /(?:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|account|private|secret|auth|signing|encryption|master)[_-]?key|_auth)(?:[_-](?:\d+|base|value|prod\w*|dev|test|live|old|new))?$/i;
const SURE_VARIABLE = /(?:^|_)(?:KEY|PASS|PWD)$/;
const HARMLESS_NAME =
  /page|pagina|next|continu|cursor|sync|resume|cancel|idempot|public|publish|cache|partition|sort|primary|foreign|object|site|gpg|client_?token/i;
const [SMALL, CAPITAL, DIGIT, OTHER] = [0, 1, 2, 3];

export function isPlaceholder(word: string): boolean {
  return PLACEHOLDER.test(word) && !isRandom(word);
}

/** Whether small letters, capitals and digits alternate as they do in a random key, and spell no name or path. */
export function isRandom(word: string): boolean {
  if (word.length > LONGEST_KEY) return false;
  const counts = [0, 0, 0, 0];
  let changes = 0, previous = OTHER;
  for (let at = 0; at < word.length; at++) {
    const kind = kindOf(word.charCodeAt(at));
    counts[kind]++;
    if (kind !== previous && kind !== OTHER && previous !== OTHER) changes++;
    previous = kind;
  }
  const isMixed = Math.min(counts[SMALL], counts[CAPITAL]) >= word.length / 10 && changes >= word.length / 3;
  return isMixed && shareOfWords(word) < 0.55;
}

function kindOf(code: number): number {
  if (code >= 97 && code <= 122) return SMALL;
  if (code >= 65 && code <= 90) return CAPITAL;
  return code >= 48 && code <= 57 ? DIGIT : OTHER;
}

function shareOfWords(name: string): number {
  const words = name.match(WORD)?.filter((word) => /^[A-Z]+$/.test(word) || !UNSPEAKABLE.test(word)) ?? [];
  return words.join("").length / name.length;
}

/** Whether a word reads like a name that someone made up, such as `loadModelV2`. */
export function isName(word: string): boolean {
  return word.length < LONGEST_NAME && shareOfWords(word) >= 0.7;
}

/** Whether the `label` before a value says that it is a secret, and not just that it is some key or token. */
export function namesSecret(label: string): boolean {
  const name = LAST_NAME.exec(label)?.[1] ?? "";
  return !HARMLESS_NAME.test(name) && (SURE_NAME.test(name) || SURE_VARIABLE.test(name));
}

/** Whether a word that stands alone has all that a password is asked to have. */
export function isPassword(word: string): boolean {
  const hasAll = word.length >= 8 && /[a-z].*[a-z]/.test(word) && /[A-Z]/.test(word) && /\d/.test(word);
  return hasAll && !/@v?\d$|%[\dA-F]{2}|#L\d+$|[*^]\d+$|^\d+\*|&&|\*\*/.test(word);
}

/** Whether `value` is a secret, given the `label` before it, such as `DB_PASSWORD=` or `"token": "`. */
export function isSecretValue(value: string, label: string): boolean {
  if (value.length < 6 || isPlaceholder(value)) return false;
  if (value.length >= 12 && /^[\w+/=-]+$/.test(value) && isRandom(value)) return true;
  if (CODE.test(value)) return false;
  const forPassword = /pass(?:word|wd|phrase)\W*(?: is:? \W*)?$|_(?:PASS|PWD)\W+$/i.test(label);
  const isLiteral = /[:=] *\\*["']$|[A-Z]=$/.test(label);
  if (forPassword && isLiteral && value.length >= 8 && !/^[A-Z_]+$|password| .* .* .* /i.test(value)) return true;
  if (/[ ,()<>{}|]/.test(value) || !/[A-Za-z]/.test(value) || !/[\d!#$%&*@^]/.test(value)) return false;
  if (forPassword) return !/^(?:utf|base|sha|u?int|argon|pbkdf)-?\d/i.test(value);
  // In prose, any word may follow "token".
  if (/\w $/.test(label) && !/--[\w-]+ $| is $/.test(label)) return false;
  if (/SECRET\w*=$|(?:TOKEN|KEY)=$|(?:key|token|secret) is:? \W*$/.test(label)) return value.length >= 8;
  return value.length >= 12 && /\d/.test(value) && shareOfWords(value) < 0.7;
}
