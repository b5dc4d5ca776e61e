// Figures for each class, and which classes are taken for which.

import { heatMap } from "../../shared/charts.js";
import { interval, number, percent, splitName } from "../../shared/format.js";
import { heldOutSplit } from "../../shared/jobs.js";
import { card, share, table } from "../../shared/widgets.js";

const MOST_CLASSES_DRAWN = 30;

const sum = (values) => values.reduce((total, value) => total + value, 0);

function delivered(rows, metrics) {
  const split = heldOutSplit(metrics);
  return rows.filter((row) => row.stage === "final" && row.split === split);
}

export function classesCard({ chip }, metrics) {
  const measured = delivered(metrics.per_class, metrics);
  if (measured.length) {
    const rows = measured.map(({ label, support, precision, recall, f1 }) => [
      ...[chip(label), number(support)],
      ...[percent(precision), percent(recall), share(f1)],
    ]);
    const about =
      `On ${splitName(measured[0].split)} labels. Precision is how often this answer is right; ` +
      "recall is how much of the class was found.";
    return card(
      "Class by class",
      about,
      table(["Class", "Nodes", "Precision", "Recall", "F1"], rows),
    );
  }
  const estimated = metrics.estimate?.per_class ?? [];
  const rows = estimated.map((row) => [
    chip(row.label),
    number(row.nodes),
    share(row.accuracy),
    interval(row),
  ]);
  const about = "How often each answer is right, as estimated from the given labels.";
  return (
    rows.length > 0 &&
    card("Class by class", about, table(["Class", "Nodes", "Precision", "90% interval"], rows))
  );
}

export function confusionCard(metrics) {
  const [confusion] = delivered(metrics.confusion, metrics);
  if (!confusion) return null;
  const { labels, matrix } = confusion;
  const sizes = matrix.map(sum);
  const bySize = [...labels.keys()].sort((a, b) => sizes[b] - sizes[a]);
  const drawn = bySize.slice(0, MOST_CLASSES_DRAWN).sort((a, b) => a - b);
  const names = drawn.map((index) => labels[index]);
  const part =
    drawn.length < labels.length ? ` The ${drawn.length} largest classes are shown.` : "";
  const map = heatMap("Confusion matrix", {
    rows: { title: "True class", names },
    columns: { title: "Answer", names },
    cells: drawn.map((row) => drawn.map((column) => matrix[row][column])),
    shade: (nodes, row) => Math.sqrt(nodes / (sizes[drawn[row]] || 1)),
    write: number,
  });
  return card("What is taken for what", `Nodes off the diagonal are mistakes.${part}`, map);
}
