// A dataset: its jobs side by side, and a form to run another.

import { create, get } from "../shared/api.js";
import { classStyles } from "../shared/classes.js";
import { datasetFacts, fileReport, realTrainLabels, reportName } from "../shared/datasets.js";
import { h, setTitle } from "../shared/dom.js";
import { heldOutScore, isTelling, leadingFigure, measureOf } from "../shared/evidence.js";
import {
  asShown,
  datasetName,
  duration,
  moment,
  number,
  percent,
  splitName,
  words,
} from "../shared/format.js";
import { isActive, jobsView, keepFresh, progressBar, statusBadge } from "../shared/jobs.js";
import { methodForm, methodName } from "../shared/methods.js";
import { relatedTables } from "../shared/related/index.js";
import { card, empty, table, text, warnings } from "../shared/widgets.js";

const MOST_JOBS = 8;

export async function datasetScreen(query, id) {
  const dataset = await get(`datasets/${id}`);
  setTitle(datasetName(dataset.name));
  const versions = await withEarlierVersions(dataset);
  const [comparison, outage] = [h("div.stack.comparison"), h("div")];
  const metricsByJob = new Map();
  const show = jobsView(comparison);

  async function refresh() {
    const entries = await recentJobs(versions, metricsByJob);
    const jobs = entries.map(({ job }) => job);
    await show(jobs, () =>
      jobs.length ? compare(entries, dataset) : empty("No job has run on it yet."),
    );
    return jobs.some(isActive) && 1;
  }

  keepFresh(outage, await refresh(), refresh);
  const run = async (spec) => `/jobs/${(await create("jobs", { dataset_id: id, spec })).id}`;
  const earlier = versions.length > 1 ? ", with those from before the labels were changed" : "";
  const file = (report) =>
    h("section.file.stack.tight", h("h3", text(reportName(report))), fileReport(report));
  return [
    h("h1", text(datasetName(dataset.name))),
    h("section.card.stack", datasetFacts(dataset), warnings(dataset.warnings)),
    dataset.tables.length > 0 && card("Tables and links", null, relatedTables(dataset)),
    card("Jobs side by side", `The newest ${MOST_JOBS} at most${earlier}.`, outage, comparison),
    card("Try another method", null, methodForm({ Run: run })),
    dataset.files.length > 0 &&
      h(
        "details.card",
        h("summary", "How the files were read"),
        h("div.stack", dataset.files.map(file)),
      ),
  ];
}

async function withEarlierVersions(dataset) {
  const versions = [dataset];
  while (versions.length < MOST_JOBS && versions.at(-1).parent_id) {
    try {
      versions.push(await get(`datasets/${versions.at(-1).parent_id}`));
    } catch (error) {
      if (error.status === 404) break;
      throw error;
    }
  }
  return versions;
}

async function recentJobs(versions, metricsByJob) {
  const listed = versions.map(async (dataset) => {
    const page = await get("jobs", { dataset_id: dataset.id, limit: MOST_JOBS });
    return page.items.map((job) => ({ job, dataset }));
  });
  const entries = (await Promise.all(listed)).flat();
  entries.sort((a, b) => Date.parse(b.job.created_at) - Date.parse(a.job.created_at));
  const withMetrics = async ({ job, dataset }) => {
    if (job.status === "succeeded" && !metricsByJob.has(job.id)) {
      metricsByJob.set(job.id, await get(`jobs/${job.id}/metrics`));
    }
    return { job, dataset, metrics: metricsByJob.get(job.id) };
  };
  return Promise.all(entries.slice(0, MOST_JOBS).map(withMetrics));
}

function compare(entries, dataset) {
  const { chip } = classStyles(dataset.classes);
  const scores = entries.map(({ metrics }) => metrics && heldOutScore(metrics));
  const split = scores.find(isTelling)?.split;
  const delivered = (metrics) =>
    metrics.stages.find((row) => row.stage === "final" && row.split === split && isTelling(row));
  // Other labels mean other test rows, or other truths for them, so those scores rank nothing.
  const areRanked = entries.map((entry) => entry.dataset.id === dataset.id);
  const plain = (name, read) => [name, ...entries.map(read)];
  const scored = (name, read) => {
    const values = entries.map(({ metrics }) => metrics && read(metrics));
    return scoreRow(name, values, areRanked);
  };
  const counted = (name, read) =>
    entries.some((entry) => read(entry.dataset.labeled)) &&
    plain(name, (entry) => number(read(entry.dataset.labeled) ?? 0));
  const classScore = (metrics, label) =>
    delivered(metrics) &&
    metrics.per_class.find(
      (row) => row.stage === "final" && row.split === split && row.label === label && row.support,
    );
  const classRow = (label) =>
    scored(h("span", "F1 of ", chip(label)), (metrics) => classScore(metrics, label)?.f1);
  const measure = measureOf(dataset);
  const told = (figure) => isTelling(leadingFigure(figure)) && leadingFigure(figure).accuracy;
  const isMixed = areRanked.includes(false);
  const rows = [
    plain("Status", ({ job }) => (isActive(job) ? progressBar(job) : statusBadge(job))),
    isMixed && plain("Labels", (_, index) => (areRanked[index] ? "These" : "Earlier")),
    scored(`${words(measure)} on ${splitName(split)} labels`, (metrics) =>
      told(delivered(metrics)),
    ),
    scored(`Estimated ${measure}`, ({ estimate }) => told(estimate)),
    scored("Macro F1", (metrics) => delivered(metrics)?.macro_f1),
    counted("Train labels", realTrainLabels),
    counted("Pseudo-labels", (labeled) => labeled.pseudo),
    counted("Validation labels", (labeled) => labeled.val),
    counted("Test labels", (labeled) => labeled.test),
    plain("Time", ({ job }) => duration(job)),
    ...differingSettings(entries.map(({ job }) => job.spec)),
    ...dataset.classes.map(classRow),
  ];
  const caution =
    "Jobs on earlier labels may have been scored on other rows, so they are left out when the best is marked.";
  return [
    isMixed && h("p.muted", caution),
    table(["", ...entries.map(({ job }) => heading(job))], rows.filter(Boolean)),
  ];
}

function heading(job) {
  const link = h("a", { href: `#/jobs/${job.id}`, "data-focus": job.id }, methodName(job.spec));
  return [h("h3", link), moment(job.created_at)];
}

function scoreRow(name, values, areRanked) {
  const ranked = values.map((value, index) => (areRanked[index] ? asShown(value) : NaN));
  const known = ranked.filter(Number.isFinite);
  const best = new Set(known).size > 1 ? Math.max(...known) : NaN;
  const cell = (value, index) =>
    ranked[index] === best
      ? h("strong.best", percent(value), " ", h("small", "best"))
      : percent(value);
  return values.some(Number.isFinite) && [name, ...values.map(cell)];
}

/** A row for each setting that has two values among the jobs of one method. */
function differingSettings(specs) {
  const settings = specs.map((spec) => new Map(flattened(spec)));
  const differs = (name) =>
    settings.some((one) =>
      settings.some(
        (other) => one.get("method") === other.get("method") && one.get(name) !== other.get(name),
      ),
    );
  const names = new Set(settings.flatMap((each) => [...each.keys()]));
  const row = (name) => [h("code", name), ...settings.map((each) => text(each.get(name) ?? "–"))];
  return [...names].filter(differs).map(row);
}

function flattened(value, path = []) {
  if (value === null || typeof value !== "object")
    return [[path.join("."), String(value ?? "none")]];
  return Object.entries(value).flatMap(([name, inner]) => flattened(inner, [...path, name]));
}
