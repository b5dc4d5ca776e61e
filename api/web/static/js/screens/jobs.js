// The recent jobs, kept up to date.

import { get, post } from "../shared/api.js";
import { h, setTitle } from "../shared/dom.js";
import { leadingScore } from "../shared/evidence.js";
import { datasetName, moment, percent } from "../shared/format.js";
import { isActive, jobsView, keepFresh, progressBar, statusBadge } from "../shared/jobs.js";
import { methodName } from "../shared/methods.js";
import { action, text } from "../shared/widgets.js";

const JOBS_IN_A_PAGE = 25;
const SCORE_NAMES = { test: "on test labels", val: "on validation labels", estimate: "estimated" };

export async function jobsScreen(query) {
  setTitle("Jobs");
  const [content, outage, problem] = [h("div.stack"), h("div"), h("div")];
  const cursor = query.get("cursor");
  const show = jobsView(content);

  async function refresh() {
    const page = await get("jobs", { limit: JOBS_IN_A_PAGE, cursor });
    await show(page.items, async () => {
      const scores = await scoresOf(page.items);
      const cancel = (job) =>
        action(problem, () => post(`jobs/${job.id}/cancel`, {}).then(refresh));
      const rows = page.items.map((job) => jobRow(job, scores, cancel(job)));
      return rows.length ? jobList(rows, page.next_cursor) : welcome();
    });
    return page.items.some(isActive) ? 1 : 4;
  }

  keepFresh(outage, await refresh(), refresh);
  return [outage, problem, content];
}

async function scoresOf(jobs) {
  const ends = jobs.filter((job) => job.status === "succeeded").map((job) => job.finished_at);
  if (!ends.length) return [];
  const since = new Date(Math.min(...ends.map(Date.parse))).toISOString();
  return (await get("metrics", { stage: "final", since, limit: 10_000 })).items;
}

function jobList(rows, nextCursor) {
  const older = `#/?${new URLSearchParams({ cursor: nextCursor })}`;
  return [
    h(
      "div.row.apart",
      h("h1", "Jobs"),
      h("a.button.primary", { href: "#/new", "data-focus": "new" }, "New job"),
    ),
    h("ul.card.jobs", rows),
    nextCursor && h("p", h("a", { href: older, "data-focus": "older" }, "Older jobs")),
  ];
}

function jobRow(job, scores, cancel) {
  const link = (kind, href, name) => h(kind, { href, "data-focus": `${href} ${job.id}` }, name);
  const score = leadingScore(scores.filter((row) => row.job_id === job.id));
  return h(
    "li",
    h(
      "div",
      link("a.name", `#/jobs/${job.id}`, text(datasetName(job.dataset_name))),
      h("small", `${methodName(job.spec)} · ${moment(job.created_at)}`),
    ),
    isActive(job) ? progressBar(job) : outcome(job, score),
    h(
      "div.row",
      isActive(job)
        ? h("button", { onclick: cancel, "data-focus": job.id }, "Cancel")
        : link("a", `#/datasets/${job.dataset_id}`, "Compare"),
    ),
  );
}

function outcome(job, score) {
  if (!score) return h("div", statusBadge(job));
  const about = [score.measure !== "accuracy" && `${score.measure}, `, SCORE_NAMES[score.split]];
  return h("div", h("strong", percent(score.accuracy)), " ", h("small", about));
}

function welcome() {
  return h(
    "section.card.stack.welcome",
    h("h1", "Turn a few labels into many"),
    h(
      "p.muted",
      "There are no jobs yet. Bring a spreadsheet or a graph, with a few labels or none, and " +
        "get a label for every row. Or watch a karate club be split from just two labels.",
    ),
    h(
      "div.row",
      h("a.button.primary", { href: "#/new?example" }, "Try the example"),
      h("a.button", { href: "#/new" }, "Use your own files"),
    ),
  );
}
