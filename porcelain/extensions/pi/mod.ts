import compactions from "./compactions.js" with { type: "text" };
import entries from "./entries.js" with { type: "text" };
import pare from "./pare.js" with { type: "text" };
import summary from "./summary.js" with { type: "text" };
import when from "./when.js" with { type: "text" };

/** The modules of Pi's extension, by their paths in its folder. */
export const PI_MODULES: Readonly<Record<string, string>> = {
  "pi/compactions.js": compactions,
  "pi/entries.js": entries,
  "pi/pare.js": pare,
  "pi/summary.js": summary,
  "pi/when.js": when,
};
