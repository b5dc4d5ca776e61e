// How the job got its answers: the graphs that it weighed, its curves, and its spec.

import { get } from "../../shared/api.js";
import { chart, heatMap, line, themeColor, tooltip, valueAxis } from "../../shared/charts.js";
import { chip } from "../../shared/classes.js";
import { h } from "../../shared/dom.js";
import { count, modelName, percent, stepName, wholePercent } from "../../shared/format.js";
import { card, share, table } from "../../shared/widgets.js";

const LAYERS = { 1: "hidden layer", 2: "output layer" };
const SERIES = [
  { key: "train_loss", name: "Train loss", color: "accent" },
  { key: "val_loss", name: "Validation loss", color: "second" },
];

export async function trainingTab({ path, job }) {
  const { curves, laplacians, candidates } = await get(`${path}/metrics`);
  const spec = h("pre", JSON.stringify(job.spec, null, 2));
  return [
    candidates?.length > 0 && candidatesCard(candidates),
    laplacians && [weightsCard(laplacians), distancesCard(laplacians)],
    curves.length > 0 && curvesCard(curves, job.spec.method === "auto"),
    h(
      "details.card",
      { open: !curves.length && !candidates?.length },
      h("summary", `The spec, as it ran on the device ${job.device}`),
      spec,
    ),
  ];
}

function candidatesCard(candidates) {
  const hasTags = candidates.some((candidate) => Number.isFinite(candidate.held_out_micro_f1));
  const row = ({ name, uses_graph, self_trained, weight, ...scores }) => {
    const score = hasTags ? scores.held_out_micro_f1 : scores.held_out_accuracy;
    const title = modelName(name);
    const traits = [!uses_graph && "ignores the graph", self_trained && "self-trained"];
    const untold = traits.filter((trait) => trait && !title.includes(trait));
    return [[title, " ", h("small", untold.join(", "))], percent(score), share(weight)];
  };
  const rows = candidates.toSorted((a, b) => b.weight - a.weight).map(row);
  const about = candidates.some((candidate) => candidate.held_out_accuracy !== null)
    ? "Each was scored on given labels that it had not seen. The final labels blend their answers."
    : "No label could be held out to score them. The final labels blend their answers.";
  return card(
    "The methods that were tried",
    about,
    table(["Method", hasTags ? "Held-out micro-F1" : "Held-out accuracy", "Weight"], rows),
  );
}

function weightsCard({ graphs, weights }) {
  if (!weights.length) return null;
  const greatest = Math.max(...weights.flatMap((row) => Object.values(row.kept)));
  const layerMap = ([layer, name]) => {
    const rows = weights.filter((row) => row.layer === Number(layer));
    const map = heatMap(`View weights, ${name}`, {
      rows: { title: "Network of the view", names: rows.map((row) => row.view) },
      columns: { title: "Graph", names: graphs },
      cells: rows.map((row) => graphs.map((graph) => row.kept[graph])),
      shade: (weight) => weight / greatest,
      write: wholePercent,
    });
    return h("figure", h("h3", `In the ${name}`), map);
  };
  return card(
    "Which graphs each view trusts",
    "Each view’s network learns a weight for every graph. A row adds up to 100%.",
    h("div.columns", Object.entries(LAYERS).map(layerMap)),
  );
}

function distancesCard({ graphs, distances }) {
  if (graphs.length < 2) return null;
  const apart = distances.flat().filter((distance) => distance > 0);
  const [least, greatest] = [Math.min(...apart), Math.max(...apart)];
  const axis = { title: "Graph", names: graphs };
  const map = heatMap("Laplacian distances", {
    rows: axis,
    columns: axis,
    cells: distances,
    // Distances tend to be alike, so the shades span their range rather than start from zero.
    shade: (distance) => distance && 0.15 + (0.85 * (distance - least)) / (greatest - least || 1),
    write: (distance) => distance.toFixed(1),
  });
  const about =
    "The distance between their Laplacians. Graphs that differ have more to teach each other.";
  return card("How much the graphs differ", about, map);
}

function curvesCard(curves, areCandidates) {
  const used = SERIES.filter(({ key }) => curves.some((curve) => curve[key]));
  return card(
    "Training curves",
    areCandidates
      ? "Of the self-trained networks above, as means over their fits."
      : "Means over the runs that were still training.",
    h(
      "div.row",
      used.map(({ name, color }) => chip(name, `var(--${color})`)),
    ),
    h(
      "div.columns.small",
      curves.map((curve) =>
        curveFigure(curve, areCandidates ? modelName(curve.model) : stepName(curve)),
      ),
    ),
  );
}

function curveFigure(curve, title) {
  const stopped = curve.stopped_early
    ? ` on average; ${count(curve.stopped_early, "run")} stopped early`
    : "";
  const series = ({ key, name, color }) => {
    const data = curve[key].map((value, index) => [1 + index * curve.epochs_per_point, value]);
    return line(name, data, themeColor(color));
  };
  const drawn = chart(`Training curve, ${title}`, 220, () => ({
    xAxis: valueAxis("Epoch", undefined, {
      splitLine: { show: false },
      max: "dataMax",
      minInterval: 1,
    }),
    yAxis: valueAxis(""),
    tooltip: tooltip(
      (all) => [
        `Epoch ${all[0].value[0]}`,
        ...all.map((one) => `${one.seriesName}: ${one.value[1].toFixed(3)}`),
      ],
      "axis",
    ),
    series: SERIES.filter(({ key }) => curve[key]).map(series),
  }));
  return h(
    "figure",
    h("h3", title),
    h("small", `${count(curve.mean_epochs, "epoch")}${stopped}`),
    drawn,
  );
}
