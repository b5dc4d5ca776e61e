// What the screens agree on about a job: its state, and which figure speaks for it.

import { ApiError } from "./api.js";
import { fill, h } from "./dom.js";
import { wholePercent, words } from "./format.js";
import { pause, screenSignal, wasAborted } from "./lifetime.js";
import { failure } from "./widgets.js";

// Train labels are left out: they come back unchanged, so they always score 100%.
const SPLITS_BY_TRUST = ["test", "estimate", "val"];

export const isActive = (job) => job.status === "queued" || job.status === "running";

export const statusBadge = (job) => h(`span.badge.${job.status}`, words(job.status));

/** Of a job's stage rows, the one for its delivered labels on the most telling split. */
export function leadingScore(stages) {
  const delivered = stages.filter((row) => row.stage === "final");
  return SPLITS_BY_TRUST.map((split) => delivered.find((row) => row.split === split)).find(Boolean);
}

/** The split whose labels can score the answers, if any. */
export const heldOutSplit = (metrics) =>
  leadingScore(metrics.stages.filter((row) => row.split !== "estimate"))?.split;

export function progressBar({ status, progress }) {
  const doing = status === "queued" ? "Waiting for a worker" : words(progress.stage);
  return h(
    "div",
    h("small", `${doing} · ${wholePercent(progress.fraction)}`),
    h("progress", { value: progress.fraction, "aria-label": "Progress" }),
  );
}

/**
 * Calls `refresh` after `seconds`, and again after as many as it answers, until it answers none.
 * Errors show in `place`. An outage does not end the polling.
 */
export async function keepFresh(place, seconds, refresh) {
  const signal = screenSignal();
  while (seconds) {
    try {
      await pause(seconds, signal);
      if (document.hidden) continue;
      seconds = await refresh();
      fill(place);
    } catch (error) {
      if (wasAborted(error)) return;
      fill(place, failure(error.message));
      if (!(error instanceof ApiError && error.mayPass)) return;
    }
  }
}
