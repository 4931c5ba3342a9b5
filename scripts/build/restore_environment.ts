// The launcher sets variables for Deno, which has read them by now. An agent that pare starts must see the user's own.
import { launcherVariables } from "./launcher_variables.ts";

for (const name of Object.keys(launcherVariables(""))) {
  const outer = Deno.env.get(`PARE_OUTER_${name}`);
  if (outer) Deno.env.set(name, outer);
  else Deno.env.delete(name);
  Deno.env.delete(`PARE_OUTER_${name}`);
}
