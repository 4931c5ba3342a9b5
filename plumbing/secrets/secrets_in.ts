import { isName, isPassword, isPlaceholder, isRandom, isSecretValue, namesSecret } from "./looks.ts";
import { opaqueSpans } from "./opaque_spans.ts";
import { merged, type Span } from "./spans.ts";

interface Rule {
  /** It ends in its only group, which is the secret. */
  readonly form: RegExp;
  /** `label` is the text just before the value. */
  accepts(value: string, label: string): boolean;
  /** Whether what it accepts is more than a guess. By default it is. */
  isSure?(value: string, label: string): boolean;
}

/** Where a rule has found something. */
export interface RuleMatch {
  readonly span: Span;
  /** Its form or its label says that it is a secret. Otherwise it only looks like one, as many ids do. */
  readonly isSure: boolean;
}

/** What a secret is called, in any case. */
export const SECRET_NAME: string = String
  .raw`(?:pass(?:word|wd|phrase)|(?<!--- )pass|pwd|secret|token|credentials?|(?:api|access|private|secret|auth)[_-]?key|_key|_auth)`;

/** How the keys of well-known services start. */
export const KEY_PREFIX: string = String
  .raw`(?:eyJ|A[KS]IA|AIza|ya29\.|sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|npm_|pypi-|hf_|gsk_|xai-|SG\.|shp(?:at|ss|ca|pa)_|lin_api_|dop_v1_|dckr_pat_|hvs\.|GOCSPX-|AGE-SECRET-KEY-|sb_secret_|sbp_|tskey-|pplx-|nvapi-|ntn_|glsa_|PMAK-|ATATT)`;

// The text may be JSON, or JSON inside JSON, so a quote or a line end may be escaped.
const QUOTE = String.raw`(?:\\{0,7}["'\x60])`;
const CHARACTER = String.raw`(?:[^\s"'\x60\\]|\\{1,8}(?:u(?!001)[\da-fA-F]{4}|[^\s"'\\nrtu]))`;
const VALUE = String.raw`${QUOTE}?((?<=["'])(?:${CHARACTER}| ){6,200}(?=${QUOTE})|${CHARACTER}{6,2000})`;
const GAP = String.raw`(?:[ \t]|\\{1,2}t){0,40}`;
const ASSIGNS = String.raw`(?:[_-]\w{1,20})?${QUOTE}?\]?(?:${GAP}(?:=>|:=|[:=])${GAP}| is:? | )`;

/** Whoever has the rest of such an address can post to it. */
const HOOK = String
  .raw`(?:hooks\.slack\.com/\w+|hooks\.zapier\.com/hooks|discord(?:app)?\.com/api/webhooks|office\.com/webhookb2|api\.telegram\.org)/`;

/** Random text that is no secret: the ids of calls and responses, checksums, sealed reasoning, what a mask left. */
const ID_PREFIX = /^(?:(?:srv)?toolu|tooluse|msg|req|resp|call|chatcmpl|gen|fc|rs|ses|prt|sha\d+)[_-]|REDACTED/;
const ID_LABEL =
  /(?:ids?|ref|hash|sum|digest|signature|integrity|cursor|etag|nonce|data|opaque|encrypted_?content|base64|sha\d*|h1)\W{1,8}$/i;

/** These run over whole sessions, so each starts with something rare. */
const RULES: readonly Rule[] = [
  {
    form: new RegExp(`(?:${SECRET_NAME}|key(?= is|=))${ASSIGNS}${VALUE}`, "gi"),
    accepts: isSecretValue,
    isSure: (_, label) => namesSecret(label),
  },
  {
    form: /(?:[Bb]earer|Basic|[Aa]uthorization[\\"']{0,8}[:=,] ?[\\"']{0,8}(?:[\w-]{1,12} )?) ?([\w.~+/=-]{12,4000})/g,
    accepts: (value, label) => /\W$/.test(label) && isSecretValue(value, "token: "),
  },
  {
    form: new RegExp(String.raw`${HOOK}([\w/@:-]{24,400})`, "g"),
    accepts: (path) => isKey(path) && !/X{5}/.test(path),
  },
  {
    form: /:\/\/[^\s:/@"\\[]{0,100}:([^\s/"\\]{6,200})(?=@)/g,
    accepts: (value) => isSecretValue(value, "PASSWORD="),
  },
  // A token can stand in a URL's place for the user. Azure and AWS sign a URL that grants access.
  { form: /:\/\/([\w-]{32,200})(?=@)/g, accepts: (value) => isSecretValue(value, "token: ") },
  { form: /[?&;](?:sig|X-Amz-Signature)=([\w%+/-]{24,400})/g, accepts: (value) => isSecretValue(value, "token: ") },
  {
    form:
      /[Cc]ookie: ?(?:[^\s;"\\]{1,200}; ){0,20}[\w.-]{0,30}(?:[Ss]ess|SESS|[Ss]id|[Aa]uth)[\w.-]{0,20}=([\w%.+/-]{16,2000})/g,
    accepts: (value) => isSecretValue(value, "token: "),
  },
  {
    form: /<(?:[Pp]assword|[Ss]ecret|[Tt]oken|[Aa]pi[_-]?[Kk]ey)>([^\s<"\\]{6,200})(?=<\/)/g,
    accepts: (value, label) => isSecretValue(value, label.endsWith("word>") ? "password: " : "token: "),
  },
  { form: / (?:-u|--user) [\w.@-]{1,100}:([^\s"'\\]{6,200})/g, accepts: (value) => isSecretValue(value, "password: ") },
  {
    form: /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[\w\s\\+/=:,→]|-(?!-)){40,16000})/g,
    accepts: (block) => /[A-Za-z\d+/]{40}/.test(block),
  },
  {
    form: new RegExp(String.raw`(${KEY_PREFIX}[\w-]{12,4000}(?:\.[\w-]{16,4000}){0,2})`, "g"),
    accepts: (key, label) => ENDS_WORD.test(label) && isKey(key),
    isSure: (key, label) => !IN_BASE64.test(label) && !isName(key.replace(KEY_START, "")),
  },
];

/** From the first capital of a word of 20 characters or more. */
const LONG_WORD_END = /[A-Z][\w+/-]*(?![\w+/-])(?<=[\w+/-]{20})/g;
const LONG_WORD_START = /(?<![\w+/-])[\w+/-]*$/;
/** The rest of a JSON escape or of a colour code, which a word may seem to start with. */
const ESCAPE_END = /(?<=\\)(?:[nrt]|u[\da-f]{4})|(?<=\[)\d\d?m|/y;
const ENDS_WORD = /(?:^|[^A-Za-z\d]|\\[nrt]|\[[\d;]*m)$/;
/** The words before the random part of a key, such as `sk_live_`. */
const KEY_START = /^(?:[a-z]+[_.-])+/;
const IN_BASE64 = /[A-Za-z\d+]{24}[\w+/-]*[+/_-]$/;
const SYMBOL_IN_WORD = /[!#$%&*@^][\w!#$%&*@^]{0,30}(?=[\s"'`\\]|[.,](?:[\s"\\]|$)|$)/g;
const WORD_START = /(?:^|[\s"'`=]|\\[nt])([A-Za-z\d]{1,30})$/;
const LABEL_LENGTH = 48;

/**
 * Where `text` holds what looks like a key, a token or a password, in order and without overlaps. It leaves alone code
 * that merely handles secrets, placeholders, ids and checksums. The text may be JSON.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * assert.deepEqual(secretsIn("PASSWORD=Tr0ub4dor&3x"), [[9, 21]]);
 * assert.deepEqual(secretsIn("const password = form.password;"), []);
 * ```
 */
export function secretsIn(text: string): Span[] {
  return merged(findingsIn(text).map(({ span }) => span));
}

/** What each rule finds, in no order. Images and encrypted data are not looked at. */
export function findingsIn(given: string): RuleMatch[] {
  const text = withoutOpaque(given);
  const findings = barePasswords(text).concat(randomWords(text)).map((span) => ({ span, isSure: false }));
  for (const { form, accepts, isSure } of RULES) {
    for (let match = form.exec(text); match; match = form.exec(text)) {
      const start = form.lastIndex - match[1].length,
        value = withoutPunctuation(match[1]),
        label = labelAt(text, start);
      if (!accepts(value, label)) continue;
      findings.push({ span: [start, start + value.length], isSure: isSure?.(value, label) ?? true });
    }
  }
  return findings;
}

function withoutOpaque(text: string): string {
  let kept = "";
  for (const [start, end] of opaqueSpans(text)) kept += text.slice(kept.length, start) + " ".repeat(end - start);
  return kept + text.slice(kept.length);
}

/** What `secretsIn` finds, without the escapes that JSON may have given it. It may repeat a secret. */
export function secretTexts(text: string): string[] {
  return secretsIn(text).map(([start, end]) => withoutEscapes(text.slice(start, end)));
}

export function withoutEscapes(secret: string): string {
  const character = (_: string, hex: string): string => String.fromCharCode(parseInt(hex, 16));
  return secret.replace(/\\+u([\da-f]{4})/gi, character).replace(/\\+[nr]/g, "\n");
}

function labelAt(text: string, start: number): string {
  return text.slice(Math.max(0, start - LABEL_LENGTH), start);
}

function barePasswords(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: rest, index } of text.matchAll(SYMBOL_IN_WORD)) {
    const start = /\w/.test(text.charAt(index - 1)) ? WORD_START.exec(labelAt(text, index))?.[1] : undefined;
    if (start && isPassword(start + rest)) spans.push([index - start.length, index + rest.length]);
  }
  return spans;
}

function randomWords(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: rest, index } of text.matchAll(LONG_WORD_END)) {
    ESCAPE_END.lastIndex = index - LONG_WORD_START.exec(labelAt(text, index))![0].length;
    const start = ESCAPE_END.exec(text)!.index, end = index + rest.length;
    const word = text.slice(ESCAPE_END.lastIndex, end), label = labelAt(text, start);
    if (ID_PREFIX.test(word) || ID_LABEL.test(label) || /\w\.$|%$/.test(label) || !isRandom(word)) continue;
    spans.push([end - word.length, end]);
  }
  return spans;
}

function isKey(key: string): boolean {
  if (key.startsWith("eyJ")) return key.split(".").length === 3;
  if (/^A[KS]IA/.test(key)) return /^[A-Z\d]{20}$/.test(key);
  const body = key.replace(KEY_START, "");
  return body.length >= 12 && !isPlaceholder(key) && (/\d/.test(body) || /[A-Z].*[A-Z]/.test(body));
}

/** Without what closes the sentence, the statement or the URL's parameter. */
function withoutPunctuation(value: string): string {
  return value.replace(/[&;]\w+=.*/, "").replace(/(?<![.,;:)\]}\\])[.,;:)\]}\\]+$/, "");
}
