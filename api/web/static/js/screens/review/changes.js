// The label changes made on one job. They outlast a reload, until they are sent or discarded.

import { post } from "../../shared/api.js";

export class Changes {
  #name;
  /** By node id: the new label, or the empty text to remove one. */
  #labels;

  constructor(job) {
    this.job = job;
    this.#name = `graphlabel.changes.${job.id}`;
    this.#labels = new Map(JSON.parse(localStorage.getItem(this.#name)));
  }

  get size() {
    return this.#labels.size;
  }

  get(nodeId) {
    return this.#labels.get(nodeId);
  }

  /** Without a `label`, the node's change is undone. */
  set(nodeId, label) {
    if (label === undefined) this.#labels.delete(nodeId);
    else this.#labels.set(nodeId, label);
    localStorage.setItem(this.#name, JSON.stringify([...this.#labels]));
  }

  clear() {
    this.#labels.clear();
    localStorage.removeItem(this.#name);
  }

  /** Stores a dataset with the changes, and starts the same spec on it. */
  async runAgain() {
    // A label is set in order to be learned from, even on a node that was kept for testing.
    const labels = [...this.#labels].map(([id, label]) => ({
      id,
      label,
      ...(label && { split: "train" }),
    }));
    const dataset = await post(`datasets/${this.job.dataset_id}/labels`, { labels });
    const job = await post("jobs", { dataset_id: dataset.id, spec: this.job.spec });
    this.clear();
    return job;
  }
}
