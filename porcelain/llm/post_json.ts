import { PareError } from "../../plumbing/errors.ts";
import { isLoopback } from "../../plumbing/settings/parse_host.ts";
import { trustSystemCertificates } from "../cli/trust_system_certificates.ts";

export interface Reply {
  readonly status: number;
  readonly text: string;
}

const MAX_BYTES = 1 << 20;

/** Posts `body` and reads a reply of up to 1 MiB, all within `seconds`. A redirect is returned, never followed. */
export async function postJson(
  url: string,
  headers: Record<string, string>,
  body: unknown,
  seconds: number,
): Promise<Reply> {
  trustSystemCertificates();
  const signal = AbortSignal.timeout(Math.ceil(seconds * 1000)), client = clientFor(url);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
      redirect: "manual",
      signal,
      client,
    });
    return { status: response.status, text: await readBounded(response) };
  } catch (error) {
    if (error instanceof PareError) throw error;
    throw new PareError(
      "llm",
      signal.aborted ? `no answer within ${seconds} s (llm.timeout_sec)` : networkCause(error),
    );
  } finally {
    client?.close();
  }
}

/** Deno sends even loopback requests through `HTTP_PROXY`. A client reads the variables once, when it is made. */
function clientFor(url: string): Deno.HttpClient | undefined {
  if (!isLoopback(new URL(url).hostname)) return undefined;
  const before = Deno.env.get("NO_PROXY");
  Deno.env.set("NO_PROXY", "localhost,127.0.0.0/8,::1");
  try {
    return Deno.createHttpClient({});
  } finally {
    if (before === undefined) Deno.env.delete("NO_PROXY");
    else Deno.env.set("NO_PROXY", before);
  }
}

async function readBounded({ body }: Response): Promise<string> {
  const decoder = new TextDecoder();
  let text = "", size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_BYTES) throw new PareError("llm", "the reply is over 1 MiB");
    text += decoder.decode(chunk, { stream: true });
  }
  return text + decoder.decode();
}

/** The last link of a chain such as `error sending request: tcp connect error: Connection refused (os error 111)`. */
function networkCause(error: unknown): string {
  if (error instanceof Error && error.cause) return networkCause(error.cause);
  const last = String(error).replace(/ \(os error \d+\)/g, "").split(": ").at(-1);
  return `cannot reach the server: ${last}`;
}
