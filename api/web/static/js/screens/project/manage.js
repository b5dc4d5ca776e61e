// A project's classes and settings, and its end.

import { create, get, patch, remove } from "../../shared/api.js";
import { fill, h } from "../../shared/dom.js";
import { methodName } from "../../shared/methods.js";
import { classWords } from "../../shared/tags.js";
import { action, card, empty, field, select, text } from "../../shared/widgets.js";

export function manageTab(source) {
  return [h("div.columns", renameCard(source), roundSettingsCard(source)), deleteCard(source)];
}

function renameCard({ path, project, separator, refreshFrame }) {
  const { One, one } = classWords(separator);
  const about = `Giving a ${one} the name of another merges the two. The history keeps each label as it was sent.`;
  if (!project.classes.length) {
    return card(`Rename a ${one}`, null, empty(`There is no ${one} yet.`));
  }
  const [outcome, problem, past] = [h("p", { role: "status" }), h("div"), h("div.stack.tight")];
  const known = h("datalist", { id: "class-names" });
  const old = h("select");
  const name = h("input", { required: true, list: known.id, autocomplete: "off" });
  let classes;

  function offer(now) {
    classes = now.classes;
    const options = () => classes.map((value) => h("option", { value }, value));
    fill(old, options());
    fill(known, options());
    fill(
      past,
      now.renames.map((each) => h("small", text(each.old), " → ", text(each.new))),
    );
  }

  const onsubmit = action(problem, async () => {
    const change = {
      old: old.value,
      new: classes.includes(name.value) ? name.value : name.value.trim(),
    };
    if (!change.new || change.new === change.old) throw new Error("Type another name for it.");
    const isMerge = classes.includes(change.new);
    const question = `Merge “${change.old}” into “${change.new}”? That cannot be undone.`;
    if (isMerge && !confirm(question)) return;
    await create(`${path}/renames`, change);
    offer(await refreshFrame());
    name.value = "";
    fill(
      outcome,
      text(change.old),
      isMerge ? " is merged into " : " is now ",
      text(change.new),
      ".",
    );
  });
  offer(project);
  const form = h(
    "form.stack",
    { onsubmit },
    [field(One, old), field("New name", name), known],
    h("p", h("button.primary", "Rename")),
  );
  return card(`Rename or merge a ${one}`, about, form, outcome, problem, past);
}

function roundSettingsCard({ path, project }) {
  const [outcome, problem] = [h("p", { role: "status" }), h("div")];
  const { spec } = project;
  const after = h("input", { type: "number", min: 1, max: 1e9, value: project.retrain_after });
  const efforts = ["fast", "balanced", "best"].map((effort) => [
    effort,
    methodName({ method: "auto", effort }),
  ]);
  const others = spec.method === "auto" ? [] : [["", methodName(spec)]];
  const method = select([...others, ...efforts], spec.effort ?? "");

  const onsubmit = action(problem, async () => {
    fill(outcome);
    // A spec names classes, so the one that this screen began with would bring a renamed one back.
    const { spec: now } = await get(path);
    const automatic = { ...(now.method === "auto" && now), effort: method.value };
    await patch(path, {
      retrain_after: after.valueAsNumber || null,
      spec: method.value ? automatic : spec,
    });
    fill(outcome, "Saved.");
  });
  const form = h(
    "form.stack",
    { onsubmit },
    field("Method", method),
    field("Start a round after this many new labels (empty for never)", after),
    h("p", h("button.primary", "Save")),
  );
  return card("Rounds to come", "Earlier rounds stay as they are.", form, outcome, problem);
}

function deleteCard({ path, project }) {
  const problem = h("div");
  const onclick = action(problem, async () => {
    if (!confirm(`Delete “${project.name}”, with its history of labels and its audits?`)) return;
    await remove(path);
    location.hash = "/projects";
  });
  const about = "Its history of labels and its audits go with it. Its datasets and jobs stay.";
  return card("Delete the project", about, h("p", h("button", { onclick }, "Delete")), problem);
}
