// A dataset in figures, and its files: as they are picked, and as they were read.

import { h } from "./dom.js";
import { count, number, words } from "./format.js";
import { classWords } from "./tags.js";
import { facts, table, text } from "./widgets.js";

/** The count of train labels also takes in uploaded pseudo-labels, which a model made. */
export const realTrainLabels = ({ train, pseudo }) => train - (pseudo ?? 0);

export const realLabels = (labeled) => realTrainLabels(labeled) + labeled.val + labeled.test;

export function datasetFacts(dataset) {
  const { nodes, edges, classes, labeled, views, tables, links } = dataset;
  const dimensions = views.reduce((sum, view) => sum + view.dimensions, 0);
  const ofGraph = [
    ["Nodes", nodes],
    ["Edges", edges],
    [views.length > 1 ? `Features, in ${views.length} views` : "Features", dimensions],
  ];
  const ofTables = [
    ["Rows to label", nodes],
    ["Tables", tables.length],
    ["Links", links.length],
  ];
  const figures = [
    ...(tables.length ? ofTables : ofGraph),
    [classWords(dataset.label_separator).Many, classes.length],
    ["Train labels", realTrainLabels(labeled)],
    ...(labeled.pseudo ? [["Pseudo-labels", labeled.pseudo]] : []),
    ...(labeled.val ? [["Validation labels", labeled.val]] : []),
    ...(labeled.test ? [["Test labels", labeled.test]] : []),
  ];
  return facts(figures.map(([name, value]) => [name, number(value)]));
}

/** A browser reads a picked file anew for each request, and fails once it has changed on disk. */
export async function copyOf(picked) {
  try {
    return new File([await new Response(picked.stream()).blob()], picked.name);
  } catch {
    throw new Error(`${picked.name} could not be opened. If it is a folder, add its files.`);
  }
}

/** A file of several tables has a report for each. */
export const reportName = ({ file, table }) => (table ? `${table}, in ${file}` : file);

/** `roleCell(column)` shows a column's role. */
export function fileReport(report, roleCell = (column) => words(column.role)) {
  const about = [
    `Read as ${report.format}`,
    report.rows !== null && count(report.rows, "row"),
    report.header === false && "no header",
  ];
  const rows = report.columns.map((column) => [text(column.name), roleCell(column), use(column)]);
  return [
    h("p.muted", [`${about.filter(Boolean).join(", ")}.`, ...report.notes].join(" ")),
    rows.length > 0 && table(["Column", "Role", ""], rows),
  ];
}

function use({ encoding, dimensions, note }) {
  const size = dimensions ? `, ${count(dimensions, "feature")}` : "";
  return h("small", encoding && `${words(encoding)}${size}. `, note);
}
