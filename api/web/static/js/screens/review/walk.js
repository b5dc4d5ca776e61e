// One reviewer's way through a list of rows: those to come, and the steps that can be undone.

import { screenSignal, wasAborted } from "../../shared/lifetime.js";
import { enqueue, labelsIn, onOutboxChange, unsaved } from "./saving/outbox.js";

const FEWEST_IN_HAND = 8;
const MOST_STEPS = 500;
const RETRY_MILLISECONDS = 2000;

/** Sends "change" events. sources.js says what a `source` is. */
export class Walk extends EventTarget {
  /** The first is on the screen, and only a step takes it away. */
  rows = [];
  /** Each has its `row`, the `others` of a batch, and a `label`, which a skip lacks. */
  steps = [];
  isAtEnd = false;
  problem = null;

  #task;
  #source;
  #name;
  #signal = screenSignal();
  /** Nodes that the service may still offer, because it has not yet heard of their labels. */
  #labeled;
  #skipped;
  #isFetching = false;

  constructor(task, source, first = []) {
    super();
    [this.#task, this.#source] = [task, source];
    const { name, created_at } = task.project;
    this.#name = `graphlabel.walk.${JSON.stringify([name, created_at, source.name, task.reviewer])}`;
    const kept = JSON.parse(sessionStorage.getItem(this.#name)) ?? {};
    const isFirst = (row) => first.some(({ node_id }) => node_id === row.node_id);
    this.steps = kept.steps ?? [];
    this.rows = [...first, ...(kept.undone ?? []).filter((row) => !isFirst(row))];
    this.#skipped = new Set(kept.skipped);
    this.#labeled = new Set();
    this.#note(unsaved(name));
    onOutboxChange((added) => added?.project === name && this.#follow(added), this.#signal);
    this.#signal.addEventListener("abort", () => source.leave?.(this.rows.slice(1)));
  }

  get skipped() {
    return this.#skipped.size;
  }

  isDone = (nodeId) => this.#labeled.has(nodeId) || this.#skipped.has(nodeId);

  /** Gives the row on the screen, and `others`, a label. Null withdraws the reviewer's own. */
  label(label, others = []) {
    const [row] = this.rows;
    const ids = [row.node_id, ...others];
    const request = enqueue(this.#task, this.#source.label(ids, label));
    for (const id of ids) this.#labeled.add(id);
    this.#step({ row, others, label, request });
  }

  skip() {
    const [row] = this.rows;
    if (this.#source.skip) enqueue(this.#task, this.#source.skip(row));
    this.#skipped.add(row.node_id);
    this.#step({ row, others: [] });
  }

  /** It needs no answer from the service, so it works offline and after a reload. */
  undo() {
    const step = this.steps.at(-1);
    if (!step) return;
    let { row } = step;
    if (step.request) {
      for (const request of this.#source.undo(step)) enqueue(this.#task, request);
      row = { ...row, undoneLabel: step.label };
    }
    this.steps.pop();
    for (const id of [row.node_id, ...step.others]) {
      this.#labeled.delete(id);
      this.#skipped.delete(id);
    }
    const later = this.rows.filter(({ node_id }) => node_id !== row.node_id);
    this.rows = [{ ...row, isUndone: true }, ...later];
    this.#changed();
  }

  revisitSkipped() {
    this.#skipped.clear();
    this.isAtEnd = false;
    this.#changed();
    this.refresh();
  }

  /** Fetches the rows to come. It never fails: it sets `problem`, and tries again if that may help. */
  async refresh() {
    if (this.#isFetching || this.#signal.aborted) return;
    this.#isFetching = true;
    const wasEmpty = !this.rows.length;
    try {
      const fetched = await this.#source.next(this.isDone);
      const kept = this.rows.filter((row, place) => place === 0 || row.isUndone);
      const isNew = ({ node_id }) =>
        !this.isDone(node_id) && !kept.some((row) => row.node_id === node_id);
      this.rows = [...kept, ...fetched.filter(isNew)];
      this.isAtEnd = wasEmpty && !this.rows.length;
      this.problem = null;
    } catch (error) {
      if (wasAborted(error)) return;
      if (error.status === undefined) reportError(error);
      if (error.mayPass) setTimeout(() => this.refresh(), RETRY_MILLISECONDS);
      this.problem = error.message;
    } finally {
      this.#isFetching = false;
    }
    this.dispatchEvent(new Event("change"));
    if (!this.rows.length && !this.isAtEnd && !this.problem) this.refresh();
  }

  #step(step) {
    this.steps = [...this.steps, step].slice(-MOST_STEPS);
    this.#moveOn([step.row.node_id, ...step.others]);
  }

  /** Another tab has given labels, so this one need not show their rows. */
  #follow(entry) {
    const ids = this.#note([entry]);
    if (ids.length) this.#moveOn(ids);
  }

  /** Returns the nodes that these requests label. */
  #note(entries) {
    const isOwn = ({ path, body }) =>
      path === this.#source.labelsPath && body.reviewer === this.#task.reviewer;
    const labels = labelsIn(entries.filter(isOwn));
    for (const { id, label } of labels) this.#labeled[label === null ? "delete" : "add"](id);
    return labels.map(({ id }) => id).filter((id) => this.#labeled.has(id));
  }

  #moveOn(ids) {
    this.rows = this.rows.filter(({ node_id }) => !ids.includes(node_id));
    this.isAtEnd = false;
    this.#changed();
    if (this.rows.length < FEWEST_IN_HAND) this.refresh();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
    // The tab's storage is small. If long rows fill it, a reload forgets the oldest steps.
    const rest = { undone: this.rows.filter((row) => row.isUndone), skipped: [...this.#skipped] };
    for (let size = this.steps.length; ; size >>= 1) {
      try {
        const steps = this.steps.slice(this.steps.length - size);
        return sessionStorage.setItem(this.#name, JSON.stringify({ steps, ...rest }));
      } catch {
        if (!size) return sessionStorage.removeItem(this.#name);
      }
    }
  }
}
