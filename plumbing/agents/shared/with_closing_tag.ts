/** A shortened text that opens with the element `tag`, closed again if it has lost its end. */
export function withClosingTag(text: string, tag: string | undefined): string {
  return tag && !text.includes(`</${tag}>`) ? `${text}\n</${tag}>` : text;
}
