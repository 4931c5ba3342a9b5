import { PareError } from "../../plumbing/errors.ts";
import { asObject, asString, type Json, parseObject } from "../../plumbing/jsonl/json.ts";
import { isLoopback } from "../../plumbing/settings/parse_host.ts";
import { trustSystemCertificates } from "../cli/trust_system_certificates.ts";
import { notify } from "../output/notify.ts";
import { describeEndpoint, type Endpoint } from "./choose_endpoint.ts";
import { maskedExcerpt } from "./masked_excerpt.ts";
import { type Prompt, SERVICES } from "./services.ts";

/**
 * Says on stderr that `what` is going to the endpoint, sends the prompt and returns the model's text. Any failure is a
 * `PareError` of one line that is free of the key.
 */
export async function askModel(
  endpoint: Endpoint,
  key: string | undefined,
  prompt: Prompt,
  what: string,
): Promise<string> {
  const service = SERVICES[endpoint.service], { url, model, timeoutSeconds } = endpoint;
  notify(`sending ${what} to ${describeEndpoint(endpoint)}`);
  const { status, text } = await postJson(url, service.headers(key), service.body(model, prompt), timeoutSeconds);
  const reply = parseObject(text) ?? {};
  // OpenRouter reports a failure upstream with status 200.
  if (status >= 300 || reply.error) throw new PareError("llm", await failureText(status, reply, key, model));
  const answer = service.answer(reply);
  if (answer.refused) throw new PareError("llm", "the model refused");
  if (!answer.text?.trim()) throw new PareError("llm", `the reply holds no answer in ${service.label}'s format`);
  return answer.text;
}

async function failureText(status: number, { error }: Json, key: string | undefined, model: string): Promise<string> {
  if (status >= 300 && status < 400) return `the server redirects (HTTP ${status}), which pare never follows`;
  // This is the reply most likely to quote the key, in a form that no mask can foresee.
  if (status === 401 && key) return "the server rejected the key (HTTP 401)";
  const message = asString(error) ?? asString(asObject(error).message);
  const answered = `the server answered HTTP ${status}${message ? `: ${await maskedExcerpt(message, 200, key)}` : ""}`;
  if (!isAboutMissingModel(status, `${asObject(error).code} ${message}`)) return answered;
  return `the model ${model} is gone or unknown, so name another in llm.model or with --llm-model: ${answered}`;
}

/** The providers share no code for this. Most answer 404 and name the model, and OpenRouter has sentences of its own. */
function isAboutMissingModel(status: number, failureText: string): boolean {
  if (/no endpoints found/i.test(failureText)) return true;
  const isGone = /not.found|not a valid|does not exist|deprecated|retired|shut ?down|decommissioned|no longer/i;
  return /model/i.test(failureText) && (status === 404 || status === 410 || isGone.test(failureText));
}

const MAX_BYTES = 1 << 20;

/** Posts `body` and reads a reply of up to 1 MiB, all within `seconds`. A redirect is returned, never followed. */
async function postJson(
  url: string,
  headers: Record<string, string>,
  body: unknown,
  seconds: number,
): Promise<{ status: number; text: string }> {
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
    const cause = signal.aborted ? `no answer within ${seconds} s (llm.timeout_sec)` : networkCause(error);
    throw new PareError("llm", cause);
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
