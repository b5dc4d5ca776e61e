// Which classes are taken for which: the worst pairs, and the whole matrix where it can be read.

import { heatMap } from "../../shared/charts.js";
import { h } from "../../shared/dom.js";
import { heldOutScore } from "../../shared/evidence.js";
import { number, splitName, wholePercent } from "../../shared/format.js";
import { card, table } from "../../shared/widgets.js";

const MOST_CLASSES_DRAWN = 10;
const MOST_PAIRS = 200;

const sum = (values) => values.reduce((total, value) => total + value, 0);

export function confusionCard({ chip }, metrics) {
  const split = heldOutScore(metrics)?.split;
  const confusion = metrics.confusion.find((row) => row.stage === "final" && row.split === split);
  if (!confusion) return null;
  const { labels, matrix } = confusion;
  const sizes = matrix.map(sum);
  const pairs = matrix
    .flatMap((row, truth) => row.map((nodes, answer) => ({ truth, answer, nodes })))
    .filter(({ truth, answer, nodes }) => truth !== answer && nodes > 0)
    .sort((a, b) => b.nodes - a.nodes || sizes[a.truth] - sizes[b.truth])
    .slice(0, MOST_PAIRS)
    .map(({ truth, answer, nodes }) => [
      ...[chip(labels[truth]), chip(labels[answer])],
      [number(nodes), " ", h("small", `(${wholePercent(nodes / sizes[truth])})`)],
    ]);
  const isDrawn = labels.length <= MOST_CLASSES_DRAWN;
  const map = () =>
    heatMap("Confusion matrix", {
      rows: { title: "True class", names: labels },
      columns: { title: "Answer", names: labels },
      cells: matrix,
      shade: (nodes, row) => Math.sqrt(nodes / (sizes[row] || 1)),
      write: number,
    });
  const about = pairs.length
    ? `The most confused pairs among the ${splitName(split)} labels, with their share of the true class.`
    : `No ${splitName(split)} label was missed.`;
  const headings = ["True class", "Taken for", "Nodes"];
  return card(
    "What is taken for what",
    about,
    isDrawn && map(),
    pairs.length > 0 && h("div.classes", table(headings, pairs, isDrawn ? 3 : 12)),
  );
}
