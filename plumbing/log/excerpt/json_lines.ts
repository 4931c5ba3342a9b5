const START = /^\s*(?:\[\s*)?\{\s*"/;
/** A bracket, or a value with its name. It does not ask for valid JSON, since output is often cut short. */
const TOKEN =
  /[{}]|(?:"([^"\\\n]{1,60})":\s*(?:\[\s*)?)?(?:"([^"\\]*(?:\\.[^"\\]*)*)"(:)?|(-?\d[\d.]*|true|false|null))/g;
/** A line that is not JSON, as when two commands printed. */
const OTHER_LINE = /\n[^\s{}[\]"]/;
const LONGEST_TEXT = 60_000;
const MOST_OBJECTS = 200;
const LONGEST_VALUE = 240;
/** A longer value goes to the end of its line, which is cut first. */
const SHORT_VALUE = 130;
/** The links, ids and times that an API adds to every object. */
const DULL_NAME = /(?:[a-z]Url|_url|_ids?|[a-z]Id|Oid|_at|[a-z]At)$|^_|^href$/;
const DULL_OBJECT = /^(?:_\w+|self|html|reactions|owner)$/;
const DULL_VALUE = /^(?:null|[\da-f]{40}|https?:\/\/api\..*|)$/;

/** Output that is JSON, as a line for each object that has more than ids and links, with the outer ones first. */
export function jsonLines(text: string): string[] | undefined {
  if (!START.test(text) || OTHER_LINE.test(text)) return undefined;
  const objects: string[][] = [], open: string[][] = [];
  let label = "";
  for (const [token, name, string, colon, scalar] of text.slice(0, LONGEST_TEXT).matchAll(TOKEN)) {
    if (token === "{") {
      if (objects.length === MOST_OBJECTS) break;
      open.push([]);
      if (!DULL_OBJECT.test(label)) objects.push(open.at(-1)!);
    } else if (token === "}") open.pop();
    else if (!colon && !DULL_NAME.test(name ?? "") && !DULL_VALUE.test(string ?? scalar)) {
      const value = (string ?? scalar).slice(0, LONGEST_VALUE).replace(/\\[nrt]/g, " ").replace(/\\(["\\/])/g, "$1");
      open.at(-1)?.push(name ? `${name}: ${value}` : value);
    }
    label = colon ? string : "";
  }
  const isLong = (field: string): number => Number(field.length > SHORT_VALUE);
  return objects.map((fields) => fields.toSorted((a, b) => isLong(a) - isLong(b)).join(", "));
}
