// Finding one class by its probability, which is how a rare one is found.

import { address, keepInAddress, shareIn } from "../../shared/address.js";
import { get } from "../../shared/api.js";
import { line, marker, themeColor, tooltip, valueAxis } from "../../shared/charts.js";
import { fill, h } from "../../shared/dom.js";
import { isTelling } from "../../shared/evidence.js";
import { count, percent, wholePercent } from "../../shared/format.js";
import { classWords } from "../../shared/tags.js";
import { card, empty, field, select, text } from "../../shared/widgets.js";
import { sortByClass } from "../labels/filters.js";
import { rowCount } from "./download.js";
import { asCuts, indexOfLeast, thresholdPicker } from "./threshold.js";

const estimatedSize = ({ curve }) => curve.at(-1).count * curve.at(-1).precision;

export async function findTab({ path, separator }, query) {
  const { One, one } = classWords(separator);
  const { ranking, estimate } = await get(`${path}/metrics`);
  if (!ranking.length || !isTelling(estimate)) {
    return empty(`This job could check too few labels to draw a ${one}’s curve. Label some more.`);
  }
  const rarestFirst = ranking.toSorted((a, b) => estimatedSize(a) - estimatedSize(b));
  const named = (label) => rarestFirst.find((each) => each.label === label) ?? rarestFirst[0];
  const first = named(query.get("label"));
  const draw = (ranked, start) => {
    const isRough = !isTelling(estimate.per_class.find(({ label }) => label === ranked.label));
    return finder(path, ranked, start, isRough, one);
  };
  const place = h("div.columns", draw(first, shareIn(query, "threshold")));
  const onchange = ({ target: { value } }) => {
    keepInAddress({ label: value });
    fill(place, draw(named(value), null));
  };
  const names = rarestFirst.map(({ label }) => [label, label]);
  return card(
    `Find a ${one}`,
    `A rare ${one} is seldom the likeliest answer, but its rows stand out by their probability. ` +
      `Drag the threshold: a lower one finds more of the ${one}, and more that is not.`,
    h("div.row", field(`${One}, the rarest first`, select(names, first.label, { onchange }))),
    place,
  );
}

function finder(path, { label, average_precision, curve }, start, isRough, noun) {
  const cuts = asCuts(curve);
  const f1 = ({ precision, recall }) => (2 * precision * recall) / (precision + recall || 1);

  async function tell({ threshold, precision, recall }, signal) {
    const above = { sort: sortByClass(label), min_probability: threshold };
    const rows = await rowCount(path, { ...above, unlabeled: true }, signal);
    const href = address(`${path}/labels`, { ...above, rows: "new" });
    return [
      h(
        "p",
        ["Of the rows that nobody labelled, ", h("strong", count(rows, "row"))],
        [` reach a probability of ${percent(threshold)} for `, text(label), ". An estimated "],
        [h("strong", wholePercent(precision)), " of them belong to it (precision), and they are "],
        [h("strong", wholePercent(recall)), ` of the ${noun} (recall).`],
      ),
      h("p", h("a.button.primary", { href }, "See these rows")),
    ];
  }

  const { drawn, controls } = thresholdPicker({
    name: "Threshold, from the likeliest rows to all",
    cuts,
    start: start ?? cuts[indexOfLeast(cuts, (cut) => -f1(cut))].threshold,
    tell,
    remembered: ({ threshold }) => ({ label, threshold }),
    curve: {
      label: "Precision against recall",
      option: (cut) => curveOption(cuts, cut),
      distance: (cut, [x, y]) => Math.hypot(cut.recall - x, (cut.precision - y) / 2),
    },
  });
  const overall = `Over all thresholds, the estimated average precision is ${wholePercent(average_precision)}.`;
  const rough = ` Few labels of this ${noun} could be checked, so all these estimates are rough.`;
  return [drawn, h("div.stack", controls, h("small", overall, isRough && rough))];
}

function curveOption(cuts, chosen) {
  const whole = { min: 0, max: 1 };
  const data = cuts.map((cut) => [cut.recall, cut.precision]);
  const dots = { showSymbol: true, symbol: "circle", symbolSize: 5 };
  return {
    xAxis: valueAxis("Recall", wholePercent, { ...whole, splitLine: { show: false } }),
    yAxis: valueAxis("Precision", wholePercent, whole),
    tooltip: tooltip(([{ dataIndex }]) => {
      const { threshold, precision, recall } = cuts[dataIndex];
      return [
        `Probability from ${percent(threshold)}`,
        `Precision ${wholePercent(precision)}, recall ${wholePercent(recall)}`,
      ];
    }, "axis"),
    series: line("Precision", data, themeColor("accent"), {
      ...dots,
      ...marker(chosen.recall, chosen.precision),
    }),
  };
}
