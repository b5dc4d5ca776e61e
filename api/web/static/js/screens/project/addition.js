// More rows for a project. The files are checked first, and stored only when the user says so.

import { create, post } from "../../shared/api.js";
import { fileReport } from "../../shared/datasets.js";
import { fill, h } from "../../shared/dom.js";
import { count } from "../../shared/format.js";
import { latestOnly, wasAborted } from "../../shared/lifetime.js";
import { action, card, failure, field, loading, text, warnings } from "../../shared/widgets.js";

const PARTS = [
  ["nodes", "Rows, with the columns of the first upload"],
  ["edges", "Edges"],
  ["labels", "Labels, if they are in a file of their own"],
];

/** `added()` is called once rows are stored. */
export function additionCard(path, added) {
  const [outcome, problem] = [h("div.stack.tight", { role: "status" }), h("div")];
  const inputs = PARTS.map(([name]) => h("input", { type: "file", name, onchange: () => check() }));
  const button = h("button.primary", { hidden: true }, "Add these");

  function upload() {
    const files = new FormData();
    for (const input of inputs) for (const file of input.files) files.append(input.name, file);
    return files;
  }

  const check = latestOnly(async (signal) => {
    button.hidden = true;
    fill(problem);
    if (!inputs.some((input) => input.files.length)) return fill(outcome);
    fill(outcome, loading("Reading…"));
    try {
      const read = await post(`${path}/nodes`, upload(), { query: { dry_run: true }, signal });
      fill(outcome, h("p", `This would add ${amounts(read)}.`), warnings(read.warnings), how(read));
      button.hidden = false;
    } catch (error) {
      if (wasAborted(error)) return;
      fill(outcome);
      fill(problem, failure(error.message));
    }
  });

  const onsubmit = action(problem, async () => {
    if (button.hidden) return;
    const stored = await create(`${path}/nodes`, upload());
    form.reset();
    button.hidden = true;
    inputs[0].focus();
    fill(outcome, h("p", `Added ${amounts(stored)}.`));
    await added();
  });
  const fields = PARTS.map(([, name], index) => field(name, inputs[index]));
  const form = h("form.stack", { onsubmit }, fields, outcome, problem, h("div", button));
  const about = "New rows have the current model’s answer at once. A known id’s row is replaced.";
  return card("Add rows", about, form);
}

function amounts({ added, replaced, edges, labels }) {
  const parts = [
    count(added, "new row"),
    replaced > 0 && `${count(replaced, "row")} in place of known ones`,
    edges > 0 && count(edges, "edge"),
    labels > 0 && count(labels, "label"),
  ];
  return new Intl.ListFormat("en").format(parts.filter(Boolean));
}

const how = ({ files }) =>
  h(
    "details",
    h("summary", "How the files were read"),
    files.map((report) => h("div.stack.tight", h("h3", text(report.file)), fileReport(report))),
  );
