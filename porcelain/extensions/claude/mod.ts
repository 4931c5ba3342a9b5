import builtIn from "./built_in.js" with { type: "text" };
import client from "./client.js" with { type: "text" };
import compact from "./compact.js" with { type: "text" };
import orders from "./orders.js" with { type: "text" };
import register from "./register.js" with { type: "text" };

/** The modules of the mod, by their paths in the extension's folder. */
export const CLAUDE_MODULES: Readonly<Record<string, string>> = {
  "claude/built_in.js": builtIn,
  "claude/client.js": client,
  "claude/compact.js": compact,
  "claude/orders.js": orders,
  "claude/register.js": register,
};
