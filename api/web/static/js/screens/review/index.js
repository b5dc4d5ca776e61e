// A project's review: its queue, its conflicts, its suspect labels and its audit.

import { h, setTitle } from "../../shared/dom.js";
import { keepFresh } from "../../shared/jobs.js";
import { askForKey } from "../../shared/key.js";
import { awaited, empty, text } from "../../shared/widgets.js";
import { projectFrame } from "../project/frame.js";
import { auditView } from "./audit.js";
import { desk } from "./desk/index.js";
import { caller, givenName, nameForm } from "./saving/reviewer.js";
import { watchOutbox } from "./saving/unsaved_notice.js";
import { conflictSource, knownRows, queueSource, suspectSource } from "./sources.js";
import { statusBar } from "./status_bar.js";
import { Task } from "./task.js";
import { Walk } from "./walk.js";

export { reviewTab } from "./from_job.js";

const VIEWS = new Map([
  ["review", ["Review", queueView]],
  ["conflicts", ["Conflicts", conflictsView]],
  ["suspects", ["Suspects", suspectsView]],
  ["audit", ["Audit", auditView]],
]);
// Asking again renews the reviewer's leases, and finds rows that have become free.
const REFRESH_SECONDS = 60;

watchOutbox();

export const reviewScreen = (query, name, view) =>
  projectFrame(name, view, async ({ project, refreshFrame }) => {
    const [title, draw] = VIEWS.get(view);
    setTitle(`${title} · ${name}`);
    const key = await caller();
    const sender = key.name;
    const reviewer = sender ?? givenName();
    if (reviewer === null || (sender === null && query.has("rename"))) return nameForm(reopen);

    const task = new Task(project, refreshFrame, reviewer, key);
    // A key that is given later may be someone else's.
    task.addEventListener("change", async () => {
      const { name, role } = await caller().catch(() => key);
      if (name !== key.name || role !== key.role) reopen();
    });
    if (!task.mayWrite)
      return [readOnlyNotice(), view !== "review" && awaited(() => draw(task, query))];
    const change = h("a", { href: `#/${task.path}/${view}?rename` }, "change");
    const who = h(
      "p.muted",
      "Labelling as ",
      text(reviewer),
      sender === null && [" (", change, ")"],
    );
    return [statusBar(task, who), awaited(() => draw(task, query))];
  });

function readOnlyNotice() {
  const onclick = async () => (await askForKey("That needs a key that may write")) && reopen();
  return h(
    "div.notice.row.apart",
    "This key may only read, so it can give no labels.",
    h("button", { onclick }, "Enter another key"),
  );
}

function reopen() {
  history.replaceState(null, "", location.hash.replace("?rename", ""));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

async function queueView(task, query) {
  const asked = query.has("node") ? await knownRows(task, [query.get("node")]) : [];
  const unknown =
    query.has("node") &&
    !asked.length &&
    h("p.notice", "This project has no row ", text(query.get("node")), ".");
  const ending = () => empty("No row is left for you. Each has a label, or is with someone else.");
  return [unknown, walkThrough(task, queueSource(task), { ending, batches: true }, asked)];
}

function conflictsView(task) {
  const ending = () => empty("No conflict is left. One arises when two reviewers’ labels differ.");
  return [
    h("p.muted", "Reviewers gave these rows different labels. The one that you choose settles it."),
    walkThrough(task, conflictSource(task), { ending }),
  ];
}

function suspectsView(task) {
  const ending = () =>
    empty(
      task.project.current_job_id
        ? "No label is left that the last round doubts."
        : "Suspect labels are found by a round of training, and there has been none yet.",
    );
  return [
    h("p.muted", "Labels that the model doubts, the most doubtful first. Many may well be right."),
    walkThrough(task, suspectSource(task), { ending, waiting: "Checking the labels…" }),
  ];
}

function walkThrough(task, source, options, first) {
  const walk = new Walk(task, source, first);
  task.addEventListener("round", () => walk.refresh());
  keepFresh(h("div"), REFRESH_SECONDS, () => walk.refresh().then(() => REFRESH_SECONDS));
  walk.refresh();
  return desk(task, walk, options);
}
