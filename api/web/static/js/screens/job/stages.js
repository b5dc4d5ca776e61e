// What each step of the method was worth.

import { categoryAxis, chart, themeColor, tooltip, valueAxis } from "../../shared/charts.js";
import { h } from "../../shared/dom.js";
import { heldOutScore, isTelling, leadingFigure } from "../../shared/evidence.js";
import {
  asShown,
  isView,
  percent,
  points,
  splitName,
  stepName,
  wholePercent,
  words,
} from "../../shared/format.js";

const best = (rows) => rows.reduce((one, other) => (other.accuracy > one.accuracy ? other : one));

export function stagesCard(metrics) {
  const heldOut = heldOutScore(metrics);
  const split = isTelling(heldOut) && heldOut.split;
  const scored = metrics.stages.filter((row) => row.split === split).map(leadingFigure);
  // Where there are views, the first stage is their joint answer, which is also the delivered one.
  const rows = scored.filter((row) => !scored.some(isView) || isView(row) || row.stage !== "first");
  if (rows.length > 1) return findingCard(rows, `${splitName(split)} labels`);
  const { estimate, self_training } = metrics;
  return isTelling(estimate) && self_training && heldOutGainCard(self_training);
}

/** Without val or test labels, `auto` still has its own cross-validation to go by. */
function heldOutGainCard({ before, after }) {
  const rows = [
    { stage: "first", model: "auto", accuracy: before },
    { stage: "second", model: "auto", accuracy: after },
  ];
  return findingCard(rows, "given labels that were held out in turn");
}

function findingCard(rows, labels) {
  const [title, about] = finding(rows);
  const scored = rows[0].wholeLists === undefined ? "Scored" : "Scored by micro-F1";
  const heading = h("header", h("h2", title), h("p.muted", `${about} ${scored} on ${labels}.`));
  return h("section.card.columns", heading, bars(rows));
}

function finding(rows) {
  const [first, second, [final]] = ["first", "second", "final"].map((stage) =>
    rows.filter((row) => row.stage === stage),
  );
  if (second.length && first.length) {
    const after = best(second);
    const before = first.find((row) => row.model === after.model) ?? best(first);
    return [
      `The second stage ${change(before, after)}`,
      "It trains again, on your labels and the first stage’s surest answers.",
    ];
  }
  if (first.some(isView)) {
    const alone = best(first.filter(isView));
    return [
      `Joining the views ${change(alone, final)}`,
      `That is against the best of their networks (${stepName(alone)}).`,
    ];
  }
  return ["One stage", "This method has no second stage."];
}

function change(before, after) {
  const gain = asShown(after.accuracy) - asShown(before.accuracy);
  if (Math.abs(gain) < 0.0005) return `left the ${after.measure ?? "accuracy"} as it was`;
  return `${gain > 0 ? "gained" : "lost"} ${points(gain)}`;
}

function bars(rows) {
  const spread = (row) => (row.accuracy_std ? [`± ${points(row.accuracy_std)} over runs`] : []);
  const colors = { first: "muted", second: "second", final: "accent" };
  const title = `${words(rows[0].measure ?? "accuracy")} by stage`;
  return chart(title, 36 + 30 * rows.length, (width) => ({
    xAxis: valueAxis("", wholePercent, { min: 0, max: 1, splitNumber: width > 400 ? 5 : 2 }),
    yAxis: { ...categoryAxis("", rows.map(stepName), { width: width / 2.4 }), inverse: true },
    tooltip: tooltip(({ dataIndex }) => {
      const row = rows[dataIndex];
      return [stepName(row), percent(row.accuracy), ...spread(row)];
    }),
    series: {
      type: "bar",
      barMaxWidth: 24,
      data: rows.map((row) => ({
        value: row.accuracy,
        itemStyle: { color: themeColor(colors[row.stage]), borderRadius: 4 },
        label:
          row.accuracy > 0.4
            ? { position: "insideRight", color: themeColor("on-accent") }
            : { position: "right", color: themeColor("text") },
      })),
      label: { show: true, formatter: ({ value }) => percent(value) },
    },
  }));
}
