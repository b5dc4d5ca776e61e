// Where a project stands, and what to do next.

import { get, put } from "../../shared/api.js";
import { realLabels } from "../../shared/datasets.js";
import { fill, h, keepingFocus } from "../../shared/dom.js";
import { isTelling, measureOf } from "../../shared/evidence.js";
import { count, interval, number, percent } from "../../shared/format.js";
import { keepFresh, progressBar } from "../../shared/jobs.js";
import { startRound } from "../../shared/projects.js";
import { classWords } from "../../shared/tags.js";
import { action, headline, warnings } from "../../shared/widgets.js";
import { additionCard } from "./addition.js";
import { auditsCard } from "./audits.js";
import { payoffCard } from "./payoff.js";
import { peopleCard } from "./people.js";
import { predictionCard } from "./prediction.js";
import { everyRound, roundsCard } from "./rounds.js";

const IDLE_SECONDS = 10;

export async function homeTab(source) {
  const { path, refreshFrame } = source;
  const [top, progress, history] = [h("div"), h("div"), h("div.stack")];
  const [outage, problem] = [h("div"), h("div")];
  let shownTop, shownHistory;
  let rounds = [];

  const train = action(problem, async () => {
    await startRound(path);
    await refresh();
  });
  const returnTo = ({ job_id }) =>
    action(problem, () => put(`${path}/current`, { job_id }).then(refresh));

  // Only what has changed is drawn again, as a redraw loses a click in progress.
  async function show(project) {
    const standing = [project.rounds, project.current_round, project.pending_job_id].join();
    if (standing !== shownHistory) {
      rounds = await everyRound(path);
      const cards = [
        payoffCard(path, project, rounds),
        roundsCard(path, rounds, measureOf(project), returnTo),
      ];
      keepingFocus(() => fill(history, cards));
      shownHistory = standing;
    }
    if (JSON.stringify(project) !== shownTop) {
      keepingFocus(() => fill(top, summary(path, project, rounds, train)));
      shownTop = JSON.stringify(project);
    }
    const job = project.pending_job_id && (await get(`jobs/${project.pending_job_id}`));
    fill(progress, job && h("section.card", h("h2", "A round is training"), progressBar(job)));
  }
  const refresh = async () => show(await refreshFrame());

  const dataset = await get(`datasets/${source.project.dataset_id}`);
  await show(source.project);
  let quietSeconds = 0;
  keepFresh(outage, 1, async () => {
    quietSeconds = progress.hasChildNodes() ? 0 : (quietSeconds + 1) % IDLE_SECONDS;
    if (quietSeconds === 0) await refresh();
    return 1;
  });
  return [
    [outage, top, problem, progress, history],
    h("div.columns", peopleCard(source), auditsCard(path, rounds)),
    h("div.columns", additionCard(path, dataset, refresh), predictionCard(source, dataset)),
  ];
}

function summary(path, project, rounds, train) {
  const { current_round, new_labels, retrain_after, pending_job_id } = project;
  const [figure, name, ...details] = verdict(project, rounds);
  const facts = [
    ["Round", current_round ?? "None"],
    ["Labels since the last", number(new_labels)],
  ];
  const next = h(
    "div.row",
    h("a.button.primary", { href: `#/${path}/review`, "data-focus": "label" }, "Label rows"),
    h(
      "button",
      pending_job_id
        ? { "aria-disabled": "true", "data-focus": "train" }
        : { onclick: train, "data-focus": "train" },
      "Start a round",
    ),
    h("a.button", { href: `#/${path}/labels`, "data-focus": "take" }, "Take the labels"),
    retrain_after &&
      h("small", `A round starts by itself after ${count(retrain_after, "new label")}.`),
  );
  return h("div.stack", headline(figure, name, details, facts, next), warnings(project.warnings));
}

function verdict(project, rounds) {
  const current = rounds.find((round) => round.current);
  if (isTelling(current?.estimate)) {
    const { estimate } = current;
    return [
      percent(estimate.accuracy),
      `estimated ${estimate.measure}`,
      `The 90% interval is ${interval(estimate)}, for the rows that people have not labelled.`,
    ];
  }
  return [
    number(realLabels(project.labeled)),
    "labelled by people",
    current
      ? "The current round has no estimate of its accuracy."
      : `Label a few rows of each ${classWords(project.label_separator).one}, and start the first round.`,
  ];
}
