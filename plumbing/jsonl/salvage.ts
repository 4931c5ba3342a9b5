const [QUOTE, COMMA, COLON, BACKSLASH, OPEN_ARRAY, OPEN, CLOSE] = [34, 44, 58, 92, 91, 123, 125];

/**
 * Where the object that ends a line starts, or 0 if the line ends in none that stands by itself. A client that appends
 * after a crash puts a whole record behind a torn one, or behind NUL bytes.
 */
export function lastObjectStart(line: Uint8Array): number {
  if (line.at(-1) !== CLOSE) return 0;
  for (let at = line.length - 1, depth = 0, inString = false; at > 0; at--) {
    const byte = line[at];
    if (byte === QUOTE) {
      let before = at - 1;
      while (line[before] === BACKSLASH) before--;
      if ((at - before) % 2 === 1) inString = !inString;
    } else if (inString) continue;
    else if (byte === CLOSE) depth++;
    else if (byte === OPEN && --depth === 0) return [COMMA, COLON, OPEN_ARRAY].includes(line[at - 1]) ? 0 : at;
  }
  return 0;
}
