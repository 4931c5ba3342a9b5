import type { Client } from "./client.ts";
import type { Extension } from "./extension.ts";
import type { Format } from "./format.ts";
import type { Store } from "./store.ts";

/**
 * Everything that pare knows about one coding agent. `Facts` are its notes on a message, and `Links` its notes on how
 * a session's messages hang together.
 */
export interface Agent<Facts = unknown, Links = unknown> {
  /** As `--tool` takes it. For an agent with an extension, also its command. */
  readonly name: string;
  /** As people write it. */
  readonly label: string;
  /** One character that stands for it in lists. */
  readonly mark: string;
  /** @internal Where its sessions are. */
  readonly store: Store<Facts, Links>;
  /** @internal What their records mean. */
  readonly format: Format<Facts, Links>;
  /** @internal How to start it, and what it is doing now. */
  readonly client: Client;
  /** @internal What `setup` installs into it. */
  readonly extension?: Extension<Facts, Links>;
}
