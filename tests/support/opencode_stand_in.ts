// The commands of OpenCode that pare runs. `withStandIn` in opencode_database.ts puts it on the PATH.
import { deleteSession, insertSession, openDatabase } from "./opencode_database.ts";
import { readRecords } from "./story.ts";

const [version, fault, ...args] = Deno.args, command = args.slice(0, -1).join(" "), argument = args.at(-1)!;
const [importing, deleting] = version === "1"
  ? ["import", "session delete"]
  : ["session import --standalone", "session delete --standalone"];

if (argument === "--version") console.log(version === "1" ? "1.19.5" : "opencode v2.2.5");
else {
  using database = openDatabase(Deno.env.get("OPENCODE_DB")!);
  if (command === deleting) deleteSession(database, argument);
  else if (command === importing) insertSession(database, readRecords(argument).slice(0, fault ? -2 : undefined));
  else throw new Error(`unknown command: ${command}`);
  if (command === importing && fault === "fails half way") {
    console.error("Error: invalid part");
    Deno.exitCode = 1;
  }
}
