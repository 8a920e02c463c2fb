// Requests to the public API, repeated when that is safe and the server is away or busy.
//
// A request with a `signal` belongs to something on show, and is repeated until it is answered or
// the signal aborts. One without gives up after about 15 seconds, so that no press of a button
// takes effect long afterwards. `attempt` reports a press that failed, and `Reading` a read.

import { markConnected } from "../ui/connection.js";
import { queryString } from "../ui/links.js";
import { me, signedOut } from "../ui/stored.js";
import { sleep } from "../ui/time.js";
import { duration } from "../ui/words.js";
import { Problem, unreachable } from "./problems.js";

const RETRY_MS = [250, 500, 1000, 2000, 3000, 4000, 4000];
const REPLY_MS = 20_000;
export const LARGEST_PAGE = 1000;
let clockLead = 0;

/** The time by the server's clock, which is the one that deadlines follow. */
export const serverNow = () => Date.now() + clockLead;

/** Unlike `crypto.randomUUID`, this also works on a page served over plain HTTP. */
export function randomText() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** One attempt. Resolves to a successful response whose body is still unread. */
export async function open(method, path, options) {
  const { query, body, headers, signal, token = me.get()?.token } = options;
  const response = await fetch(`/v1${path}${queryString(query)}`, {
    method,
    signal,
    body: JSON.stringify(body),
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(body && { "Content-Type": "application/json" }),
      ...headers,
    },
  });
  // The header counts whole seconds, so a smaller difference is only noise.
  const lead = Date.parse(response.headers.get("Date")) - Date.now();
  clockLead = Math.abs(lead) > 3000 ? lead : 0;
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (!problem.code) throw unreachable(response.status);
  if (problem.code === "unauthenticated" && token && me.get()?.token === token) {
    signedOut.set(true);
    me.set(null);
  }
  throw new Problem(response.status, problem, Number(response.headers.get("Retry-After")));
}

export async function request(method, path, options = {}) {
  try {
    return await persist(method, path, options);
  } finally {
    markConnected(options, true);
  }
}

async function persist(method, path, options) {
  const { signal, headers, as = "json" } = options;
  const repeatable = ["GET", "HEAD"].includes(method) || headers?.["Idempotency-Key"];
  for (let tries = 0; ; tries++) {
    const limit = AbortSignal.any([AbortSignal.timeout(REPLY_MS), ...(signal ? [signal] : [])]);
    try {
      const response = await open(method, path, { ...options, signal: limit });
      return response.status === 204 ? null : await response[as]();
    } catch (error) {
      signal?.throwIfAborted();
      const problem = error instanceof Problem ? error : unreachable();
      // Chance spreads out the browsers that come back to a server after a long outage.
      const pause = RETRY_MS[tries] ?? RETRY_MS.at(-1) * (1 + Math.random());
      const delay = Math.max(pause, problem.retrySeconds * 1000);
      const isOverdue = tries >= RETRY_MS.length || delay > REPLY_MS;
      if (!repeatable || !problem.passing || (isOverdue && !signal)) throw problem;
      if (problem.status === 429) markConnected(options, !isOverdue, heldBack(delay));
      else markConnected(options, false);
      await sleep(delay, signal);
    }
  }
}

const heldBack = (ms) =>
  `You have reached one of this server’s limits. Trying again in ${duration(ms / 1000)}…`;

export const get = (path, query, signal) => request("GET", path, { query, signal });

/** Every attempt carries one key, so the write happens at most once. */
export const post = (path, body, headers) =>
  request("POST", path, { body, headers: { "Idempotency-Key": randomText(), ...headers } });

/** Every item of a list, however many pages it has. */
export async function getAll(path, query, signal) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...query, limit: LARGEST_PAGE, cursor }, signal);
    items.push(...page.items);
    cursor = page.next;
  } while (cursor !== null);
  return items;
}
