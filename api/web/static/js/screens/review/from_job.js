// A job's Review tab. Labels are given in a project, so it leads to the job's, or starts one.

import { create, get } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { count } from "../../shared/format.js";
import { freeName } from "../../shared/projects.js";
import { action, card, field, loading, text } from "../../shared/widgets.js";

export async function reviewTab({ job }, query) {
  const [owners, all] = await Promise.all([
    get("projects", { job_id: job.id }),
    get("projects", { limit: 1000 }),
  ]);
  const open = ({ name }) => location.replace(address(name, query));
  const owner = owners.items.at(-1);
  if (!owner) return startForm(job, all.items, query, open);
  if (earlierChanges(job).length) return carryOver(job, owner, open);
  open(owner);
  return loading();
}

function address(name, query) {
  const view = query.get("queue") === "suspects" ? "suspects" : "review";
  const node = query.has("node") ? `?${new URLSearchParams({ node: query.get("node") })}` : "";
  return `#/projects/${name}/${view}${node}`;
}

function startForm(job, projects, query, open) {
  const name = h("input", {
    value: freeName(job.dataset_name, projects),
    required: true,
    maxlength: 100,
    pattern: "[A-Za-z0-9][A-Za-z0-9._\\-]*",
    title: "Letters without accents, digits, dots, dashes and underscores",
  });
  const problem = h("div");
  const onsubmit = action(problem, async () => {
    const project = await create("projects", { name: name.value, job_id: job.id });
    if (earlierChanges(job).length) form.replaceWith(carryOver(job, project, open));
    else open(project);
  });
  const link = (project) =>
    h(
      "p",
      "This job’s data is already being labelled in ",
      h("a", { href: address(project.name, query) }, text(project.name)),
      ".",
    );
  const form = card(
    "Review in a project",
    "A project saves each label as you give it, shares the rows among reviewers, and trains " +
      "again when you ask. This job becomes its first round.",
    projects.filter((project) => project.dataset_id === job.dataset_id).map(link),
    h(
      "form.row.fields",
      { onsubmit },
      field("Project name", name),
      h("button.primary", "Start reviewing"),
    ),
    problem,
  );
  return form;
}

// The first release's page kept a job's label changes in the browser, until they were all sent.
const changesName = (job) => `graphlabel.changes.${job.id}`;

function earlierChanges(job) {
  const changes = JSON.parse(localStorage.getItem(changesName(job))) ?? [];
  return changes.filter(([, label]) => label).map(([id, label]) => ({ id, label, split: "train" }));
}

function carryOver(job, project, open) {
  const [labels, problem] = [earlierChanges(job), h("div")];
  const leave = () => {
    localStorage.removeItem(changesName(job));
    open(project);
  };
  const add = action(problem, async () => {
    await create(`projects/${project.name}/labels`, { labels });
    leave();
  });
  return card(
    `This browser has ${count(labels.length, "label")} for this job that never got saved`,
    null,
    h(
      "div.row",
      h("button.primary", { onclick: add }, "Add to the project"),
      h("button", { onclick: leave }, "Discard"),
    ),
    problem,
  );
}
