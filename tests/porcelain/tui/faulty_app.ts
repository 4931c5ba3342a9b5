// A screen with a bug behind each key, since no input makes the real ones fail.
import { reportError } from "../../../porcelain/output/notify.ts";
import { App } from "../../../porcelain/tui/frame/app.ts";

let isBroken = false;

function fail(): never {
  throw new Error("out of order");
}

await new App().run({
  name: "faulty",
  bindings: [
    { keys: ["k"], help: "", run: fail },
    { keys: ["d"], help: "", run: () => isBroken = true },
    { keys: ["t"], help: "", run: () => setTimeout(fail) },
  ],
  draw: () => isBroken ? fail() : ["ready"],
}).catch(reportError);
