// What the screens agree on about a job: its state, and how that is kept up to date.

import { ApiError } from "./api.js";
import { fill, h, keepingFocus } from "./dom.js";
import { modelName, wholePercent, words } from "./format.js";
import { pause, screenSignal, wasAborted } from "./lifetime.js";
import { failure } from "./widgets.js";

export const isActive = (job) => job.status === "queued" || job.status === "running";

export const statusBadge = (job) => h(`span.badge.${job.status}`, words(job.status));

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
