// Calls to the public API. Paths are relative, so the page also works under a proxy's prefix.

import { h } from "./dom.js";
import { askForKey, storedKey } from "./key.js";
import { pause, screenSignal, wasAborted } from "./lifetime.js";

const KEY_REASONS = new Map([
  ["missing_key", "This service needs a key"],
  ["forbidden_host", "Under this host name, the service needs a key"],
  ["invalid_key", "That key is unknown or revoked"],
  ["read_only_key", "That needs a key that may write"],
]);

// The keys of requests to `create` that may have arrived without our hearing of it, by content.
const unsettledKeys = new Map();

export class ApiError extends Error {
  constructor(status, detail, code = null) {
    super(detail);
    this.status = status;
    this.code = code;
    // An outage ends, and a key can still be given.
    this.mayPass = status === 0 || status === 401 || status >= 500;
  }
}

export async function get(path, query, signal = screenSignal()) {
  return (await send(path, query, { signal })).json();
}

/**
 * The options are `query`, `idempotencyKey` and `signal`. Without a `signal`, the request outlives
 * the screen: a job is not lost to a stray click.
 */
export const post = (path, content, options) => write("POST", path, content, options);
export const put = (path, content, options) => write("PUT", path, content, options);
export const patch = (path, content, options) => write("PATCH", path, content, options);

/** A `post` that makes something. Repeated after a lost answer, it finds what the first one made. */
export async function create(path, content, options) {
  const request = JSON.stringify([path, content instanceof FormData ? outline(content) : content]);
  if (!unsettledKeys.has(request)) unsettledKeys.set(request, newIdempotencyKey());
  const made = await post(path, content, {
    ...options,
    idempotencyKey: unsettledKeys.get(request),
  });
  unsettledKeys.delete(request);
  return made;
}

/** `crypto.randomUUID` is missing on plain http. */
export const newIdempotencyKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const remove = (path, query) => send(path, query, { method: "DELETE" });

/** The items of a route that answers 202 until a worker has computed them. */
export async function computedRows(path, query, signal = screenSignal()) {
  for (;;) {
    const response = await send(path, query, { signal, headers: { Prefer: "wait=20" } });
    if (response.status !== 202) return (await response.json()).items;
    await pause(Number(response.headers.get("Retry-After")), signal);
  }
}

/** A plain link would not do, as it cannot carry the key. */
export async function download(path, query) {
  const response = await send(path, query, {});
  const [, name] = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition"));
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function write(method, path, content, { query, signal, idempotencyKey } = {}) {
  const isForm = content instanceof FormData;
  const headers = {
    ...(!isForm && { "Content-Type": "application/json" }),
    ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
  };
  const body = isForm ? content : JSON.stringify(content);
  const response = await send(path, query, { method, headers, body, signal });
  return response.status === 204 ? null : response.json().catch(unanswered);
}

function outline(form) {
  const told = (value) =>
    value instanceof File ? [value.name, value.size, value.lastModified] : value;
  return [...form].map(([part, value]) => [part, told(value)]);
}

async function send(path, query, request) {
  const given = Object.entries(query ?? {}).filter(([, value]) => (value ?? "") !== "");
  const url = `v1/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
  for (;;) {
    const key = storedKey();
    const headers = { ...request.headers, ...(key && { Authorization: `Bearer ${key}` }) };
    const response = await fetch(url, { ...request, headers }).catch(unanswered);
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({}));
    const reason = KEY_REASONS.get(problem.code);
    if (reason && (key !== storedKey() || (await askForKey(reason)))) continue;
    const otherwise = `The service answered with status ${response.status}.`;
    const detail = reason ? `${reason}.` : (problem.detail ?? otherwise);
    throw new ApiError(response.status, detail, problem.code);
  }
}

function unanswered(error) {
  if (wasAborted(error)) throw error;
  throw new ApiError(0, "The service did not answer. Check that it is running.");
}
