// t-SNE of the input and of each stage's output, side by side.

import { computedRows, get } from "../../shared/api.js";
import { chart, themeColor, tooltip } from "../../shared/charts.js";
import { fill, h } from "../../shared/dom.js";
import { number } from "../../shared/format.js";
import { classWords, tagsOf } from "../../shared/tags.js";
import { awaited, card, field, select } from "../../shared/widgets.js";

const CLASSES_IN_OPEN_LEGEND = 20;

export async function mapTab({ path, dataset, classes, color, chip, separator }) {
  const { one, many } = classWords(separator);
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
      charts.push(chart(`Map: ${title}`, 360, () => scatter(nodes, styleOf)));
      return charts.at(-1);
    };
    const waiting = "A worker is drawing this map. Labelling jobs go first…";
    return h("figure.stack.tight.map", h("h3", title), awaited(draw, waiting));
  }

  function styleOf(label) {
    const tags = tagsOf(label, separator);
    const isSingledOut = tags.includes(singledOut);
    // Of a node's tags, the rarest says most about it.
    const [rarest] = tags.sort((a, b) => dataset.tag_counts[a] - dataset.tag_counts[b]);
    const shown = isSingledOut ? singledOut : rarest;
    return {
      color: shown === undefined ? themeColor("muted") : color(shown),
      opacity: singledOut === null || isSingledOut ? 0.85 : 0.07,
    };
  }

  function onchange({ target }) {
    singledOut = target.value || null;
    for (const each of charts) each.redraw();
  }
  const choices = [["", "None"], ...classes.map((name) => [name, name])];
  const colouring = separator
    ? "the rarest of their tags, or grey if they have none"
    : "their delivered label";
  const legend = h("div.row", classes.map(chip));

  return card(
    `How the ${many} come apart`,
    `Similar nodes lie close together (t-SNE), coloured by ${colouring}.`,
    h("div.row", field(`Single out a ${one}`, select(choices, "", { onchange }))),
    classes.length > CLASSES_IN_OPEN_LEGEND
      ? h("details", h("summary", `The colours of all ${number(classes.length)} ${many}`), legend)
      : legend,
    h(
      "div.columns.small",
      panel("input", inputName(dataset)),
      stages.some((row) => row.stage === "second") && panel("first_stage", "After the first stage"),
      panel("output", "Final output"),
    ),
    sampled,
  );
}

const inputName = ({ tables, views }) =>
  tables.length ? "Input tables" : views.length ? "Input features" : "Input edges";

function scatter(nodes, styleOf) {
  const axis = { show: false, min: "dataMin", max: "dataMax" };
  const point = ({ x, y, label }) => ({ value: [x, y], itemStyle: styleOf(label) });
  return {
    grid: { top: 12, right: 12, bottom: 12, left: 12 },
    xAxis: axis,
    yAxis: axis,
    tooltip: tooltip(({ dataIndex }) => [
      `Node ${nodes[dataIndex].node_id}`,
      nodes[dataIndex].label || "No tags",
    ]),
    series: {
      type: "scatter",
      progressive: 0,
      symbolSize: nodes.length > 300 ? 4 : 10,
      data: nodes.map(point),
    },
  };
}
