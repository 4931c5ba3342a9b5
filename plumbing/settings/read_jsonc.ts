import {
  findNodeAtLocation,
  getLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { type Checked, checkEntries, type KeyEntry, mistake } from "./check_entries.ts";
import type { SettingsFile } from "./find_file.ts";
import { SECTIONS } from "./keys.ts";

/** The settings in a JSON file with comments. A key may be nested or dotted. Throws a mistake with its line. */
export function readJsonc(file: SettingsFile): Checked {
  const root = parse(file);
  const { settings, warnings } = checkEntries(file, root ? [...entriesOf(file, root, "")] : []);
  // Even an empty section turns excise.toml off.
  return { settings: root && findNodeAtLocation(root, ["llm"]) ? { llm: {}, ...settings } : settings, warnings };
}

function parse(file: SettingsFile): Node | undefined {
  try {
    const errors: ParseError[] = [];
    const root = parseTree(file.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length) throw syntaxMistake(file, errors[0]);
    return root;
  } catch (error) {
    throw error instanceof RangeError ? mistake(file, 1, "its brackets are nested too deeply") : error;
  }
}

function lineAt(file: SettingsFile, offset: number): number {
  return file.text.slice(0, offset).split(/\r\n?|\n/).length;
}

function syntaxMistake(file: SettingsFile, { error, offset }: ParseError): Error {
  const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&").toLowerCase();
  const key = getLocation(file.text, offset).path.filter((part) => part && typeof part === "string").join(".");
  return mistake(file, lineAt(file, offset), `not valid JSON${key && ` near ${key}`}: ${cause}`);
}

function* entriesOf(file: SettingsFile, node: Node, section: string): Generator<KeyEntry> {
  if (node.type !== "object") {
    throw mistake(file, lineAt(file, node.offset), `${section && `${section}: `}expected an object, in braces`);
  }
  for (const { children: [key, value] = [] } of node.children ?? []) {
    const name: string = section ? `${section}.${key.value}` : key.value;
    if (SECTIONS.has(name)) yield* entriesOf(file, value, name);
    else if (name !== "$schema") yield { name, value: getNodeValue(value), line: () => lineAt(file, key.offset) };
  }
}
