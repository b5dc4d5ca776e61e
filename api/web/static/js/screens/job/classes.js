// Figures for each class. A class's name leads to its rows.

import { address } from "../../shared/address.js";
import { fill, h } from "../../shared/dom.js";
import { heldOutScore, isTelling } from "../../shared/evidence.js";
import { interval, number, percent, splitName } from "../../shared/format.js";
import { classWords } from "../../shared/tags.js";
import { card, field, select, share, table } from "../../shared/widgets.js";

const CLASSES_AT_FIRST = 12;
const ORDERS = {
  "Weakest first": (a, b) => a.quality - b.quality,
  "Largest first": (a, b) => b.size - a.size,
  "By name": (a, b) => a.label.localeCompare(b.label, undefined, { numeric: true }),
};
// A class of which nothing is known sorts after every other.
const UNKNOWN = 2;

export function classesCard(source, metrics) {
  const heldOut = heldOutScore(metrics);
  if (!heldOut || (!isTelling(heldOut) && isTelling(metrics.estimate))) {
    return estimatedClassesCard(source, metrics.estimate);
  }
  const classes = metrics.per_class
    .filter((row) => row.stage === "final" && row.split === heldOut.split)
    .map(({ label, support, precision, recall, f1 }) => ({
      label,
      size: support,
      quality: support ? f1 : UNKNOWN,
      cells: support ? [percent(precision), percent(recall), share(f1)] : ["–", "–", "–"],
    }));
  const about =
    `On ${splitName(heldOut.split)} labels. Precision is how often this answer is right; ` +
    `recall is how much of the ${classWords(source.separator).one} was found.`;
  return classTable(source, about, ["Nodes", "Precision", "Recall", "F1"], classes);
}

function estimatedClassesCard(source, estimate) {
  if (!isTelling(estimate)) return null;
  if (source.separator) return estimatedTagsCard(source, estimate);
  const classes = estimate.per_class.map((row) => ({
    label: row.label,
    size: row.nodes,
    quality: isTelling(row) ? row.accuracy : UNKNOWN,
    cells: [isTelling(row) ? share(row.accuracy) : "–", interval(row)],
  }));
  const about = "How often each answer is right, as estimated from the given labels.";
  return classTable(source, about, ["Nodes", "Precision", "90% interval"], classes);
}

function estimatedTagsCard(source, estimate) {
  const tags = estimate.per_class.map((row) => ({
    label: row.label,
    size: row.nodes,
    quality: isTelling(row) ? row.f1 : UNKNOWN,
    cells: isTelling(row)
      ? [percent(row.accuracy), percent(row.recall), share(row.f1)]
      : ["–", "–", "–"],
  }));
  const about = "As estimated from the given labels. A dash means that too few could be checked.";
  return classTable(source, about, ["Nodes", "Precision", "Recall", "F1"], tags);
}

function classTable({ path, chip, separator }, about, headings, classes) {
  const { One, one } = classWords(separator);
  const place = h("div.classes.stacked");
  const row = ({ label, size, cells }) => [
    h("a.plain", { href: address(`${path}/labels`, { label }) }, chip(label)),
    ...[number(size), ...cells],
  ];
  const draw = (order) => {
    const rows = classes.toSorted(ORDERS[order]).map(row);
    return fill(place, table([One, ...headings], rows, CLASSES_AT_FIRST));
  };
  const isLong = classes.length > CLASSES_AT_FIRST;
  const choices = Object.keys(ORDERS).map((name) => [name, name]);
  const order = select(choices, null, { onchange: () => draw(order.value) });
  return card(
    `${One} by ${one}`,
    about,
    isLong && h("div.row", field("Order", order)),
    draw(isLong ? order.value : "By name"),
  );
}
