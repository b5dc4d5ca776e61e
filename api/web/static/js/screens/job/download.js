// Trading the number of labels against their precision, and downloading those that pass.

import { address, shareIn } from "../../shared/address.js";
import { download, get } from "../../shared/api.js";
import { band, line, marker, themeColor, tooltip, valueAxis } from "../../shared/charts.js";
import { h } from "../../shared/dom.js";
import { isTelling } from "../../shared/evidence.js";
import { count, number, percent, wholePercent } from "../../shared/format.js";
import { action, card } from "../../shared/widgets.js";
import { downloadButtons } from "../labels/downloads.js";
import { asCuts, thresholdPicker } from "./threshold.js";

const ROUND_THRESHOLDS = [
  99.9, 99.5, 99, 98, 97, 95, 90, 85, 80, 75, 70, 60, 50, 40, 30, 20, 10, 0,
];

export async function rowCount(path, query, signal) {
  return (await get(`${path}/labels`, { ...query, count: true, limit: 1 }, signal)).total;
}

export function downloadCard({ path, job, separator }, metrics, query) {
  const curve = (isTelling(metrics.estimate) && metrics.expansion?.curve) || [];
  const passing = (cut) => ({ min_confidence: cut.threshold || null });

  async function tell(cut, signal) {
    const [inFile, fresh] = await Promise.all([
      rowCount(path, { ...passing(cut), keep_given: true }, signal),
      rowCount(path, { ...passing(cut), unlabeled: true }, signal),
    ]);
    const above = cut.threshold > 0 && ` with a confidence of ${percent(cut.threshold)} or more`;
    return [
      h(
        "p",
        ["The file has ", h("strong", count(inFile, "row")), ": "],
        inFile > fresh && `the ${number(inFile - fresh)} that you labelled, and `,
        count(fresh, "new label"),
        [above, ". ", fresh > 0 && curve.length > 0 && precisionOf(cut)],
      ),
      h("p", h("a", { href: address(`${path}/labels`, passing(cut)) }, "See these rows")),
    ];
  }

  const picker = thresholdPicker({
    name: "Confidence, from the surest labels to all",
    cuts: curve.length ? estimatedCuts(curve) : ROUND_THRESHOLDS.map(roundCut),
    start: shareIn(query, "min_confidence") ?? 0,
    tell,
    remembered: passing,
    curve: curve.length > 0 && {
      label: "Precision against coverage",
      option: (cut) => curveOption(curve, cut),
      distance: (cut, [coverage]) => Math.abs(cut.coverage - coverage),
    },
  });
  const buttons = downloadButtons(path, () => ({ ...passing(picker.chosen()), keep_given: true }));
  const controls = h("div.stack", picker.controls, buttons);
  return card(
    "Take the labels",
    [about(curve, job), separator && " A row’s tags count as right only if the whole list is."],
    h("div.columns", picker.drawn, controls),
    expandedSet(path, curve.length > 0 && metrics.expansion),
  );
}

const roundCut = (percentage) => ({ threshold: Number(`${percentage}e-2`) });

function estimatedCuts(curve) {
  const cuts = asCuts(curve.map((point) => ({ ...point, threshold: point.min_confidence })));
  if (cuts.at(-1).coverage < 1) cuts.push({ coverage: 1 });
  cuts.at(-1).threshold = 0;
  return cuts;
}

function about(curve, job) {
  if (curve.length) {
    return "Keep fewer labels, and more of them are right. The band and “at least” show the 90% lower bound.";
  }
  return job.spec.method === "auto"
    ? "Keep all, or only the surest. Too few labels could be checked to estimate their precision."
    : "Keep all, or only the surest. This method does not estimate their precision; the automatic one does.";
}

const precisionOf = (set) =>
  isTelling(set)
    ? `An estimated ${percent(set.precision)} of the new ones are right (at least ${percent(set.low)}).`
    : "Too few labels like these were checked to say how many are right.";

function expandedSet(path, expansion) {
  const problem = h("div");
  const onclick = action(problem, () => download(`${path}/expanded`, { format: "csv" }));
  return h(
    "details",
    h("summary", "The expanded set, to train another model on"),
    h(
      "div.stack.tight",
      h(
        "p",
        "It ignores the slider, and holds your train labels and the new ones that the job picked as its surest. ",
        expansion?.nodes > 0 && precisionOf(expansion),
      ),
      h("p", h("button", { onclick }, "Download the expanded set")),
      problem,
    ),
  );
}

function curveOption(curve, chosen) {
  const data = curve.map((point) => [point.coverage, point.precision]);
  // The lower bound is left out: over the first few nodes it dives, and would flatten the curve.
  const least = Math.min(...curve.map((point) => point.precision));
  const floor = Math.max(0, Math.floor(5 * (least - 0.01)) / 5);
  return {
    xAxis: valueAxis("Share of the new labels kept", wholePercent, {
      min: 0,
      max: 1,
      splitLine: { show: false },
    }),
    yAxis: valueAxis("Precision", wholePercent, { min: floor, max: 1, interval: (1 - floor) / 4 }),
    tooltip: tooltip(([{ dataIndex }]) => {
      const point = curve[dataIndex];
      return [
        `The surest ${wholePercent(point.coverage)}`,
        `Confidence from ${percent(point.min_confidence)}`,
        precisionOf(point),
      ];
    }, "axis"),
    series: [
      line("Precision", data, themeColor("accent"), marker(chosen.coverage, chosen.precision)),
      ...band(curve.map(({ coverage, low, precision }) => [coverage, low, precision])),
    ],
  };
}
