// What a reviewer has said and the service has not yet confirmed. It outlasts a reload.
//
// Tabs share it without a lock. Each request has its own item of localStorage, so no tab writes over
// another's. A tab sends the oldest first, under its Idempotency-Key, so one that two tabs send is
// stored once, and in its turn.

import { newIdempotencyKey, post } from "../../../shared/api.js";
import { caller, hasUsedKey } from "./reviewer.js";

const PREFIX = "graphlabel.outbox.";
const PATIENCE_MILLISECONDS = 30_000;
const LONGEST_PAUSE_SECONDS = 8;
const ABANDONED_MILLISECONDS = 60_000;
const FORBIDDEN = 403;
// These refusals are about the key or the moment, and say nothing against the label.
const PASSING = [401, FORBIDDEN, 408, 429];

const changes = new EventTarget();
let sending = null;
let retry;
let failures = 0;
let trouble = null;

/** Why the last try failed, while anything is waiting. */
export const outboxTrouble = () => trouble;

/** `listener` hears the request that another tab has just added, or nothing for any other change. */
export function onOutboxChange(listener, signal) {
  changes.addEventListener("change", ({ detail }) => listener(detail), { signal });
}

/** The oldest first. One that has a `refusal` is not sent again unless the user asks. */
export function unsaved(project) {
  return Object.keys(localStorage)
    .filter((name) => name.startsWith(PREFIX))
    .map((name) => read(name.slice(PREFIX.length)))
    .filter((entry) => entry && !entry.isDiscarded && (!project || entry.project === project))
    .sort((a, b) => a.turn - b.turn || a.id.localeCompare(b.id));
}

export const labelsIn = (entries) => entries.flatMap(({ body }) => body.labels ?? []);

/** "saved", "waiting", "refused" or "discarded". */
export function stateOf(id) {
  const entry = read(id);
  if (!entry) return "saved";
  return entry.isDiscarded ? "discarded" : entry.refusal ? "refused" : "waiting";
}

/** `request` has a `path` and a `body`. It throws if the browser has no room to keep it. */
export function enqueue({ project, reviewer, sender }, { path, body }) {
  const turn = Math.max(Date.now(), (unsaved().at(-1)?.turn ?? 0) + 1);
  const id = newIdempotencyKey();
  write({ id, turn, project: project.name, sender, path, body: { ...body, reviewer } });
  flush();
  return id;
}

export function sendAgain() {
  for (const entry of unsaved()) if (entry.refusal) write({ ...entry, refusal: null });
  flush();
}

/** A mark stays, since a request that has left the outbox counts as saved. */
export function discardRefused() {
  for (const { id, refusal } of unsaved()) if (refusal) write({ id, isDiscarded: true });
}

/** Resolves when all is sent, or when a try has failed. */
export function flush() {
  sending ??= sendAll();
  return sending;
}

async function sendAll() {
  clearTimeout(retry);
  try {
    for (let entry; (entry = await nextToSend());) {
      await send(entry);
      [failures, trouble] = [0, null];
      announce();
    }
    trouble = null;
    if (waiting().length) retry = setTimeout(flush, 1000 * LONGEST_PAUSE_SECONDS);
  } catch (error) {
    trouble = error.message;
    // With a key that may not write, each try would ask for another.
    if (error.status !== FORBIDDEN) {
      retry = setTimeout(flush, 1000 * Math.min(2 ** failures++, LONGEST_PAUSE_SECONDS));
    }
  }
  sending = null;
  announce();
}

/**
 * A repeat is recognised only under the same API key. So what a tab with another key has added is
 * left to that tab, until it seems to have been closed.
 */
async function nextToSend() {
  if (!waiting().length) return undefined;
  await caller(AbortSignal.timeout(PATIENCE_MILLISECONDS));
  return waiting().find(
    ({ sender, turn }) =>
      sender === null || hasUsedKey(sender) || Date.now() - turn > ABANDONED_MILLISECONDS,
  );
}

const waiting = () => unsaved().filter((entry) => !entry.refusal);

async function send(entry) {
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  try {
    await post(entry.path, entry.body, { idempotencyKey: entry.id, signal });
    localStorage.removeItem(PREFIX + entry.id);
  } catch (error) {
    const isFinal = error.status >= 400 && error.status < 500;
    if (!isFinal || PASSING.includes(error.status)) throw error;
    if (read(entry.id)) write({ ...entry, refusal: error.message });
  }
}

const read = (id) => JSON.parse(localStorage.getItem(PREFIX + id));

function write(entry) {
  localStorage.setItem(PREFIX + entry.id, JSON.stringify(entry));
  announce();
}

function announce(added = null) {
  changes.dispatchEvent(new CustomEvent("change", { detail: added }));
}

addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (key?.startsWith(PREFIX)) announce(oldValue ? null : JSON.parse(newValue));
});
addEventListener("online", flush);
// It may hold the labels of a tab that has since been closed.
addEventListener("focus", () => trouble || flush());
