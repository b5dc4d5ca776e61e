// One job: its progress until it ends, and then its results under tabs.

import { create, get, post, remove } from "../../shared/api.js";
import { classStyles } from "../../shared/classes.js";
import { fill, h, setTitle } from "../../shared/dom.js";
import { datasetName, moment } from "../../shared/format.js";
import { isActive, keepFresh, progressBar, statusBadge } from "../../shared/jobs.js";
import { methodName } from "../../shared/methods.js";
import { existingProject, projectOfJob } from "../../shared/projects.js";
import { action, awaited, card, failure, tabs, text } from "../../shared/widgets.js";
import { labelsTab } from "../labels/index.js";
import { reviewTab } from "../review/index.js";
import { findTab } from "./find.js";
import { mapTab } from "./map.js";
import { overviewTab } from "./overview.js";
import { trainingTab } from "./training.js";

const TABS = new Map([
  ["overview", ["Overview", overviewTab]],
  ["labels", ["Labels", labelsTab]],
  ["find", ["Find a class", findTab]],
  ["map", ["Map", mapTab]],
  ["training", ["Training", trainingTab]],
  ["review", ["Review", reviewTab]],
]);

export async function jobScreen(query, id, tab) {
  const [screen, outage, problem] = [h("div.stack"), h("div"), h("div")];
  const first = await get(`jobs/${id}`);
  setTitle(datasetName(first.dataset_name));

  function showEnded(job) {
    const content = job.status === "succeeded" ? results(job, tab, query) : stopped(job, problem);
    fill(screen, header(job, problem), problem, content);
  }

  if (!isActive(first)) {
    showEnded(first);
    return screen;
  }
  const progress = h("div", progressBar(first));
  const cancel = action(problem, () => post(`jobs/${id}/cancel`, {}));
  const about = "You can leave this page. The job carries on, and its results are kept.";
  const running = card(
    "Labelling…",
    about,
    progress,
    h("p", h("button", { onclick: cancel }, "Cancel")),
  );
  keepFresh(outage, 0.3, async () => {
    const job = await get(`jobs/${id}`);
    fill(progress, progressBar(job));
    if (!isActive(job)) showEnded(job);
    return isActive(job) && 0.7;
  });
  return fill(screen, header(first, problem), outage, problem, running);
}

function header(job, problem) {
  const onclick = action(problem, async () => {
    if (!confirm("Delete this job, with its labels and its model?")) return;
    await remove(`jobs/${job.id}`);
    location.hash = "/";
  });
  return h(
    "header.row.apart",
    h(
      "div",
      h("h1", text(datasetName(job.dataset_name))),
      h("p.muted", `${methodName(job.spec)} · ${moment(job.created_at)}`),
    ),
    h(
      "div.row",
      job.status === "succeeded" && projectButton(job, problem),
      h("a.button", { href: `#/datasets/${job.dataset_id}` }, "Compare methods"),
      !isActive(job) && h("button.quiet", { onclick }, "Delete"),
    ),
  );
}

function projectButton(job, problem) {
  const onclick = action(problem, async () => {
    location.hash = `/projects/${(await projectOfJob(job)).name}`;
  });
  const button = h("button", { onclick }, "Make it a project");
  // Either way it leads to the job's project, so a failure here only leaves it misnamed.
  existingProject(job).then(
    (project) => project && fill(button, "Open its project"),
    () => {},
  );
  return button;
}

function stopped(job, problem) {
  const onclick = action(problem, async () => {
    const again = await create("jobs", { dataset_id: job.dataset_id, spec: job.spec });
    location.hash = `/jobs/${again.id}`;
  });
  return card(
    ["This job gave no labels ", statusBadge(job)],
    null,
    job.error && failure(job.error.detail),
    h("p", h("button", { onclick }, "Run it again")),
  );
}

function results(job, tab, query) {
  // Only the automatic method estimates a class's precision and recall.
  const offered = [...TABS].filter(([key]) => key !== "find" || job.spec.method === "auto");
  const current = offered.some(([key]) => key === tab) ? tab : "overview";
  const links = offered.map(([key, [name]]) => [`#/jobs/${job.id}/${key}`, name, key === current]);
  const navigation = tabs("Results", links);
  const content = awaited(async () => {
    const dataset = await get(`datasets/${job.dataset_id}`);
    if (dataset.multi_label) navigation.querySelector("[href$=find]").textContent = "Find a tag";
    const [, draw] = TABS.get(current);
    // Described classes come last, so that the others keep the colours they have on every screen.
    const described = Object.keys(job.spec.class_descriptions ?? {});
    const classes = [...new Set([...dataset.classes, ...described])];
    const styles = classStyles(classes, dataset.label_separator);
    return draw({ job, dataset, classes, path: `jobs/${job.id}`, ...styles }, query);
  });
  return [navigation, content];
}
