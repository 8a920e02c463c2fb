// Requests to the public API, repeated when that is safe and the server is away or busy.

import { queryString } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { sleep } from "../ui/time.js";

const RETRY_MS = [250, 500, 1000, 2000, 3000, 4000, 4000];
const REPLY_MS = 20_000;
const LARGEST_PAGE = 1000;
let clockLead = 0;

/** A refusal by the server, or the failure to reach it. `message` says what to do. */
export class Problem extends Error {
  name = "Problem";

  constructor(status, { code, detail }, retrySeconds = 0) {
    super(detail);
    Object.assign(this, { status, code, retrySeconds });
  }

  get passing() {
    return this.status === 0 || this.status === 429 || this.status > 500;
  }
}

const unreachable = (status = 0) =>
  new Problem(status, {
    code: "unavailable",
    detail: "The server cannot be reached. Check your connection and try again.",
  });

/** The time by the server's clock, which is the one that deadlines follow. */
export const serverNow = () => Date.now() + clockLead;

/** Unlike `crypto.randomUUID`, this also works on a page served over plain HTTP. */
export function randomText() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** One attempt. Resolves to a successful response whose body is still unread. */
export async function open(method, path, { query, body, headers, signal }) {
  const token = me.get()?.token;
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
  if (problem.code === "unauthenticated" && token) {
    if (me.get()?.token === token) me.set(null);
    problem.detail = "This server no longer knows you. It will ask your name when you next play.";
  }
  throw new Problem(response.status, problem, Number(response.headers.get("Retry-After")));
}

export async function request(method, path, options = {}) {
  const { signal, headers } = options;
  const repeatable = method === "GET" || headers?.["Idempotency-Key"];
  const delays = repeatable ? [...RETRY_MS] : [];
  for (;;) {
    const limit = AbortSignal.any([AbortSignal.timeout(REPLY_MS), ...(signal ? [signal] : [])]);
    try {
      const response = await open(method, path, { ...options, signal: limit });
      return response.status === 204 ? null : await response.json();
    } catch (error) {
      signal?.throwIfAborted();
      const problem = error instanceof Problem ? error : unreachable();
      const delay = Math.max(delays.shift() ?? Infinity, problem.retrySeconds * 1000);
      if (!problem.passing || delay > REPLY_MS) throw problem;
      await sleep(delay, signal);
    }
  }
}

export const get = (path, query, signal) => request("GET", path, { query, signal });

/** A write under `/games`. Every attempt carries one key, so it happens at most once. */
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
