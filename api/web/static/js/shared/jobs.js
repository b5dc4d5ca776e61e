// What the screens agree on about a job: its state, and which figure speaks for it.

import { ApiError } from "./api.js";
import { fill, h, keepingFocus } from "./dom.js";
import { modelName, wholePercent, words } from "./format.js";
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

/** The dataset's own count of train labels also takes in uploaded pseudo-labels. */
export const givenLabels = ({ stages }) =>
  stages.find((row) => row.stage === "final" && row.split === "train")?.support ?? 0;

export function progressBar({ id, status, progress }) {
  const doing =
    status === "queued"
      ? "Waiting for a worker"
      : `${modelName(progress.stage)} · ${wholePercent(progress.fraction)}`;
  return h(
    "div",
    { "data-progress": id },
    h("small", doing),
    h("progress", { value: progress.fraction, "aria-label": "Progress" }),
  );
}

/**
 * Gives `show(jobs, draw)`, which fills `place` from `draw()` when a job came, went or changed its
 * status. Otherwise only the bars move: a redraw would lose a click in progress, and any scrolling.
 */
export function jobsView(place) {
  let shown;
  return async (jobs, draw) => {
    const standing = jobs.map(({ id, status }) => `${id} ${status}`).join();
    if (standing !== shown) {
      const content = await draw();
      keepingFocus(() => fill(place, content));
      shown = standing;
    }
    for (const job of jobs) {
      place.querySelector(`[data-progress="${job.id}"]`)?.replaceWith(progressBar(job));
    }
  };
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
