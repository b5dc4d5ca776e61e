// Trading the number of labels against their precision, and downloading those that pass.

import { download, get } from "../../shared/api.js";
import { chart, line, themeColor, tooltip, valueAxis } from "../../shared/charts.js";
import { fill, h } from "../../shared/dom.js";
import { count, number, percent, wholePercent } from "../../shared/format.js";
import { givenLabels } from "../../shared/jobs.js";
import { action, awaited, card, field } from "../../shared/widgets.js";

const MOST_ROWS_READ = 10_000;
const STEPS = 50;

export function downloadCard({ path, dataset, job }, metrics) {
  const { expansion } = metrics;
  const unlabeled = dataset.nodes - givenLabels(metrics);
  const title = "Take the labels";
  if (expansion?.curve.length) {
    const about =
      "Keep fewer labels, and more of them are right. The band and “at least” show the 90% lower bound.";
    return card(title, about, chooser(path, unlabeled, expansion.curve, expansion));
  }
  const about =
    job.spec.method === "auto"
      ? "Keep all, or only the surest. This job has no estimate of their precision."
      : "Keep all, or only the surest. This method does not estimate their precision; the automatic one does.";
  return card(
    title,
    about,
    awaited(async () => chooser(path, unlabeled, await confidenceCurve(path))),
  );
}

/** Coverage by confidence, from the first rows. */
async function confidenceCurve(path) {
  const { items } = await get(`${path}/labels`, { limit: MOST_ROWS_READ });
  const sorted = items.filter((row) => row.source !== "given").map((row) => row.confidence);
  sorted.sort((a, b) => b - a);
  return Array.from({ length: STEPS }, (_, step) => {
    const kept = Math.ceil((sorted.length * (step + 1)) / STEPS);
    return { min_confidence: sorted[kept - 1] ?? 0, coverage: kept / sorted.length || 1 };
  });
}

function chooser(path, unlabeled, curve, expansion) {
  // A cut keeps all of a tie. It is rounded down, so that the node that sets it passes it.
  const cuts = curve
    .map((point) => ({ ...point, min_confidence: Math.floor(point.min_confidence * 1e7) / 1e7 }))
    .filter((point, index, all) => point.min_confidence !== all[index + 1]?.min_confidence);
  if (cuts.at(-1).coverage < 1) cuts.push({ coverage: 1 });
  cuts.at(-1).min_confidence = 0;

  const [outcome, problem] = [h("p", { role: "status" }), h("div")];
  const last = cuts.length - 1;
  const slider = h("input", { type: "range", max: last, value: last, oninput: update });
  const chosen = () => cuts[slider.valueAsNumber];
  const [measure, label] = expansion
    ? ["precision", "Precision against coverage"]
    : ["min_confidence", "Confidence against coverage"];
  const drawn = chart(label, 230, () => curveOption(curve, measure, chosen()));

  function update() {
    const { min_confidence, coverage, precision, low } = chosen();
    const isAll = min_confidence === 0;
    slider.ariaValueText = percent(min_confidence);
    fill(
      outcome,
      isAll ? "All " : `A confidence of ${percent(min_confidence)} or more keeps about `,
      h("strong", count(Math.round(coverage * unlabeled), "new label")),
      !isAll && ` (${wholePercent(coverage)})`,
      precision !== undefined && [
        ", of which an estimated ",
        h("strong", percent(precision)),
        ` are right (at least ${percent(low)})`,
      ],
      ".",
      !isAll && " Given labels below that confidence are left out too.",
    );
    drawn.redraw();
  }

  const save = (route, query) =>
    action(problem, () => download(`${path}/${route}`, { format: "csv", ...query() }));
  const passing = save("labels", () => ({ min_confidence: chosen().min_confidence || null }));
  update();
  const controls = h(
    "div.stack",
    field("Confidence, from the surest labels to all", slider),
    outcome,
    h(
      "div.row",
      h("button.primary", { onclick: passing }, "Download CSV"),
      h("button", { onclick: save("expanded", () => ({})) }, "Expanded set"),
    ),
    h("small", expandedSet(expansion)),
    problem,
  );
  return h("div.columns", drawn, controls);
}

function expandedSet(expansion) {
  const picked = Number.isFinite(expansion?.precision)
    ? `the ${number(expansion.nodes)} that the job picked, an estimated ${percent(expansion.precision)} of them right (at least ${percent(expansion.low)})`
    : "those that the job picked as its surest";
  return `The expanded set ignores the slider. It holds your labels and ${picked}.`;
}

function curveOption(curve, measure, chosen) {
  const accent = themeColor("accent");
  const along = (read) => curve.map((point) => [point.coverage, read(point)]);
  const quiet = { stack: "band", silent: true, showSymbol: false, lineStyle: { width: 0 } };
  const band = () => [
    line(
      "Lower bound",
      along((point) => point.low),
      accent,
      quiet,
    ),
    line(
      "Band",
      along((point) => point.precision - point.low),
      accent,
      { ...quiet, areaStyle: { opacity: 0.14 } },
    ),
  ];
  const markLine = {
    silent: true,
    precision: 4,
    symbol: "none",
    label: { show: false },
    lineStyle: { color: themeColor("second"), type: "solid", width: 2 },
    data: [{ xAxis: chosen.coverage }],
  };
  const isPrecision = measure === "precision";
  // The lower bound is left out: over the first few nodes it dives, and would flatten the curve.
  const least = Math.min(...curve.map((point) => point[measure]));
  const floor = Math.max(0, Math.floor(5 * (least - 0.01)) / 5);
  return {
    xAxis: valueAxis("Share of the nodes kept", wholePercent, {
      min: 0,
      max: 1,
      splitLine: { show: false },
    }),
    yAxis: valueAxis(isPrecision ? "Precision" : "Confidence", wholePercent, {
      min: floor,
      max: 1,
      interval: (1 - floor) / 4,
    }),
    tooltip: tooltip(([{ dataIndex }]) => {
      const { coverage, min_confidence, precision, low } = curve[dataIndex];
      const estimate = isPrecision
        ? [`Precision ${percent(precision)}, at least ${percent(low)}`]
        : [];
      return [
        `The surest ${wholePercent(coverage)}`,
        `Confidence from ${percent(min_confidence)}`,
        ...estimate,
      ];
    }, "axis"),
    series: [
      line(
        measure,
        along((point) => point[measure]),
        accent,
        { markLine },
      ),
      ...(isPrecision ? band() : []),
    ],
  };
}
