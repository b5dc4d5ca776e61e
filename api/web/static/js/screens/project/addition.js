// More rows for a project. The files are checked first, and stored only when the user says so.

import { create, post } from "../../shared/api.js";
import { copyOf, fileReport, reportName } from "../../shared/datasets.js";
import { fill, h } from "../../shared/dom.js";
import { count } from "../../shared/format.js";
import { latestOnly, wasAborted } from "../../shared/lifetime.js";
import { action, card, failure, field, loading, text, warnings } from "../../shared/widgets.js";
import { caller, givenName } from "../review/saving/reviewer.js";

const LABELS = ["labels", "Labels, if they are in a file of their own"];
const GRAPH_PARTS = [
  ["nodes", "Rows, with the columns of the first upload"],
  ["edges", "Edges"],
  LABELS,
];
const TABLE_PARTS = [
  ["tables", "Rows of any of its tables: files named as those, a workbook or a SQLite file"],
  LABELS,
];

/** `added()` is called once rows are stored. */
export function additionCard(path, dataset, added) {
  const parts = dataset.tables.length ? TABLE_PARTS : GRAPH_PARTS;
  const [outcome, problem] = [h("div.stack.tight", { role: "status" }), h("div")];
  const inputs = parts.map(([name]) =>
    h("input", { type: "file", name, multiple: name === "tables", onchange: pick }),
  );
  const button = h("button.primary", { hidden: true }, "Add these");
  const clear = h("button", { type: "button", hidden: true, onclick: reset }, "Clear");
  /** By part, a promise of its files as they were picked, so that what was checked is added. */
  const copies = new Map();

  function pick({ target: { name, files } }) {
    if (files.length) copies.set(name, Promise.all([...files].map(copyOf)));
    else copies.delete(name);
    check();
  }

  function reset() {
    form.reset();
    copies.clear();
    inputs[0].focus();
    check();
  }

  async function upload() {
    const body = new FormData();
    for (const [part, files] of copies) for (const file of await files) body.append(part, file);
    const reviewer = (await caller()).name ?? givenName();
    if (reviewer) body.append("reviewer", reviewer);
    return body;
  }

  const check = latestOnly(async (signal) => {
    button.hidden = true;
    fill(problem);
    clear.hidden = !copies.size;
    if (!copies.size) return fill(outcome);
    fill(outcome, loading("Reading…"));
    try {
      const read = await post(`${path}/nodes`, await upload(), {
        query: { dry_run: true },
        signal,
      });
      fill(outcome, h("p", `This would add ${amounts(read)}.`), warnings(read.warnings), how(read));
      button.hidden = false;
    } catch (error) {
      if (wasAborted(error)) return;
      fill(outcome);
      fill(problem, failure(error.message));
    }
  });

  const amounts = (read) => inWords(read, dataset.target_table);
  const onsubmit = action(problem, async () => {
    if (button.hidden) return;
    const stored = await create(`${path}/nodes`, await upload());
    reset();
    fill(outcome, h("p", `Added ${amounts(stored)}.`));
    await added();
  });
  const fields = parts.map(([, name], index) => field(name, inputs[index]));
  const form = h("form.stack", { onsubmit }, fields, outcome, problem, h("div.row", button, clear));
  const about = "New rows have the current model’s answer at once. A known id’s row is replaced.";
  return card("Add rows", about, form);
}

function inWords({ added, replaced, edges, labels, tables }, target) {
  const others = Object.entries(tables).filter(([name]) => name !== target);
  const parts = [
    count(added, "new row") + (target ? ` of ${target}` : ""),
    replaced > 0 && `${count(replaced, "row")} in place of known ones`,
    ...others.map(([name, rows]) => `${count(rows, "row")} of ${name}`),
    edges > 0 && count(edges, "edge"),
    labels > 0 && count(labels, "label"),
  ];
  return new Intl.ListFormat("en").format(parts.filter(Boolean));
}

const how = ({ files }) =>
  h(
    "details",
    h("summary", "How the files were read"),
    files.map((report) =>
      h("div.stack.tight", h("h3", text(reportName(report))), fileReport(report)),
    ),
  );
