// An audit: starting one, answering its sample without the model's help, and what that proves.

import { create, download, get } from "../../shared/api.js";
import { fill, h } from "../../shared/dom.js";
import { auditClaim } from "../../shared/evidence.js";
import { count, moment, number, percent } from "../../shared/format.js";
import { screenSignal } from "../../shared/lifetime.js";
import {
  action,
  awaited,
  card,
  empty,
  facts,
  field,
  select,
  table,
  warnings,
} from "../../shared/widgets.js";
import { desk } from "./desk/index.js";
import { onOutboxChange, unsaved } from "./saving/outbox.js";
import { auditSource } from "./sources.js";
import { Walk } from "./walk.js";

const TARGETS = ["0.8", "0.9", "0.95", "0.98", "0.99"];

export async function auditView(task, query) {
  const { items: audits } = await get(`${task.path}/audits`, { limit: 20 });
  const wanted = query.get("id");
  const open = audits.find(({ low }) => low === null);
  const audit = wanted ? await get(`audits/${encodeURIComponent(wanted)}`) : open;
  if (!audit || query.has("all")) return [startForm(task), audits.length > 0 && list(task, audits)];
  if (audit.project !== task.project.name) return empty("That audit is of another project.");
  // A reload then finds the same audit, even once it is finished.
  history.replaceState(null, "", address(task, audit));
  return answering(task, audit);
}

const address = ({ path }, { id }) => `#/${path}/audit?id=${id}`;

function startForm(task) {
  if (!task.project.current_job_id) {
    const place = h("div", empty("An audit checks a model’s answers. Start a round first."));
    task.addEventListener("round", () => fill(place, startForm(task)), { once: true });
    return place;
  }
  const targets = TARGETS.map((value) => [value, percent(Number(value), 0)]);
  const [target, problem] = [select(targets, "0.95"), h("div")];
  const onsubmit = action(problem, async () => {
    const { name, current_job_id } = task.project;
    const terms = { target_precision: Number(target.value), project: name };
    location.hash = address(task, await create(`jobs/${current_job_id}/audits`, terms));
  });
  return card(
    "Prove the model’s surest labels",
    "You label a random sample of them, without seeing the model’s answers. That proves a " +
      "precision for them all. It takes up to 75 rows for 90%, 150 for 95% and 750 for 99%.",
    h(
      "form.row.fields",
      { onsubmit },
      field("Precision to prove", target),
      h("button.primary", "Start an audit"),
    ),
    problem,
  );
}

function list(task, audits) {
  const row = (audit) => [
    h("a", { href: address(task, audit) }, moment(audit.created_at)),
    number(audit.population),
    audit.low === null
      ? `${number(audit.answered)} of ${number(audit.size)} answered`
      : auditClaim(audit),
  ];
  return card(
    "Audits so far",
    "Each has its own 5% risk of claiming too much, so the best of several proves less than it says.",
    table(["Started", "Rows", "Result"], audits.map(row)),
  );
}

function answering(task, first) {
  const signal = screenSignal();
  const path = `audits/${first.id}`;
  const walk = new Walk(task, auditSource(task, first));
  const [answered, outcome] = [h("span"), h("div")];
  const isSaved = () => !unsaved(task.project.name).some((each) => each.path.startsWith(path));

  function drawCount(audit) {
    fill(answered, h("strong", number(audit.answered)), ` of ${number(audit.size)} answered. `);
    return audit;
  }

  function drawOutcome() {
    if (!isSaved()) return fill(outcome, empty("The result comes once every answer is saved."));
    const load = async () => result(drawCount(await get(path, {}, signal)));
    return fill(outcome, awaited(load));
  }

  let wasSaved = isSaved();
  onOutboxChange(() => {
    // A redraw would take the focus from the download's button.
    if (wasSaved === isSaved()) return;
    wasSaved = isSaved();
    if (outcome.isConnected) drawOutcome();
    // The count is only a comfort, and the next answer brings it up to date.
    else if (isSaved()) get(path, {}, signal).then(drawCount, () => {});
  }, signal);
  drawCount(first);
  walk.refresh();
  const all = h("a", { href: `#/${task.path}/audit?all` }, "All audits");
  return [
    h("p.muted", answered, "The model’s answers are hidden, so that they cannot sway you. ", all),
    first.low === null && warnings(first.warnings),
    desk(task, walk, { ending: drawOutcome }),
  ];
}

function result(audit) {
  const { id, low, size, answered, errors, proven, changed_answers } = audit;
  if (low === null) {
    return empty(
      `An audit proves nothing until all is answered: ${number(size - answered)} to go.`,
    );
  }
  const problem = h("div");
  const saving = (format) =>
    action(problem, () => download(`audits/${id}/labels`, { format, attributes: true }));
  const rows = proven === false ? "audited" : "proven";
  const downloads = [
    h("button.primary", { onclick: saving("csv") }, `Download the ${rows} rows (CSV)`),
    h("button", { onclick: saving("xlsx") }, "Excel"),
  ];
  const target = percent(audit.target_precision, 0);
  return h(
    "div.stack.proof",
    h("h2", auditClaim(audit)),
    low > 0 && h("p.muted", "That holds with 95% confidence, for these rows as a whole."),
    proven === true && h("p", h("span.badge.succeeded", `The target of ${target} is proven`)),
    proven === false &&
      h("p.notice", `That is short of ${target}. Label more, start a round, and audit that.`),
    changed_answers > 0 &&
      h("small", `${count(changed_answers, "answer")} changed after having been given.`),
    facts([
      ["Checked", number(size)],
      ["The model was wrong", number(errors)],
      ["Least confidence", percent(audit.min_confidence)],
    ]),
    h("div.row", downloads),
    problem,
  );
}
