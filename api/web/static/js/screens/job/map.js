// t-SNE of the input and of each stage's output, side by side.

import { computedRows, get } from "../../shared/api.js";
import { chart, tooltip } from "../../shared/charts.js";
import { fill, h } from "../../shared/dom.js";
import { number } from "../../shared/format.js";
import { awaited, card, field, select } from "../../shared/widgets.js";

const CLASSES_IN_OPEN_LEGEND = 20;

export async function mapTab({ path, dataset, classes, color, chip }) {
  const { stages } = await get(`${path}/metrics`);
  const charts = [];
  const sampled = h("small");
  let singledOut = null;

  function panel(space, title) {
    const draw = async () => {
      const nodes = await computedRows(`${path}/embedding`, { space, limit: 10_000 });
      if (nodes.length < dataset.nodes) {
        fill(
          sampled,
          `Each map has the same ${number(nodes.length)} nodes, drawn at random from ${number(dataset.nodes)}.`,
        );
      }
      charts.push(chart(`Map: ${title}`, 360, () => scatter(nodes, color, singledOut)));
      return charts.at(-1);
    };
    const waiting = "A worker is drawing this map. Labelling jobs go first…";
    return h("figure.stack.tight.map", h("h3", title), awaited(draw, waiting));
  }

  function onchange({ target }) {
    singledOut = target.value || null;
    for (const each of charts) each.redraw();
  }
  const choices = [["", "None"], ...classes.map((name) => [name, name])];
  const legend = h("div.row", classes.map(chip));

  return card(
    "How the classes come apart",
    "Similar nodes lie close together (t-SNE), coloured by their delivered label.",
    h("div.row", field("Single out a class", select(choices, "", { onchange }))),
    classes.length > CLASSES_IN_OPEN_LEGEND
      ? h("details", h("summary", `The colours of all ${number(classes.length)} classes`), legend)
      : legend,
    h(
      "div.columns.small",
      panel("input", dataset.views.length ? "Input features" : "Input edges"),
      stages.some((row) => row.stage === "second") && panel("first_stage", "After the first stage"),
      panel("output", "Final output"),
    ),
    sampled,
  );
}

function scatter(nodes, color, singledOut) {
  const axis = { show: false, min: "dataMin", max: "dataMax" };
  const point = ({ x, y, label }) => ({
    value: [x, y],
    itemStyle: { color: color(label), opacity: (singledOut ?? label) === label ? 0.85 : 0.07 },
  });
  return {
    grid: { top: 12, right: 12, bottom: 12, left: 12 },
    xAxis: axis,
    yAxis: axis,
    tooltip: tooltip(({ dataIndex }) => [
      `Node ${nodes[dataIndex].node_id}`,
      nodes[dataIndex].label,
    ]),
    series: {
      type: "scatter",
      progressive: 0,
      symbolSize: nodes.length > 300 ? 4 : 10,
      data: nodes.map(point),
    },
  };
}
