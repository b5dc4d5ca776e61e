// A page of rows: what each one says, its label, and where that came from.

import { address } from "../../shared/address.js";
import { fill, h } from "../../shared/dom.js";
import { splitName } from "../../shared/format.js";
import { share, table, text } from "../../shared/widgets.js";

const LETTERS_AT_FIRST = 280;
const COLUMNS_AT_FIRST = 6;
const SHORTEST_PROSE = 25;
const SOURCES = { pseudo: "Pseudo-label", predicted: "Predicted" };

/** With `likeliest`, a class, there is a column for its probability. */
export function rowTable({ path, chip }, rows, likeliest) {
  const prose = proseColumn(rows);
  const cells = (row) => [
    [
      h("a", { href: address(`${path}/review`, { node: row.node_id }) }, text(row.node_id)),
      ownColumns(row, prose),
    ],
    [row.label === null ? h("span.muted", "No label yet") : chip(row.label), origin(row)],
    row.confidence !== null && share(row.confidence),
    ...(likeliest === null ? [] : [share(row.probabilities[likeliest])]),
  ];
  const headings = ["Row", "Label", "Confidence"];
  if (likeliest !== null) headings.push(["Probability of ", text(likeliest)]);
  return h("div.rows.stacked", table(headings, rows.map(cells), rows.length));
}

/** The column with the most text on this page, if it has enough to be read as such. */
function proseColumn(rows) {
  const length = (name) => rows.reduce((sum, row) => sum + (row.attributes[name]?.length ?? 0), 0);
  const [name, letters] = Object.keys(rows[0]?.attributes ?? {})
    .map((each) => [each, length(each)])
    .reduce((one, other) => (other[1] > one[1] ? other : one), [null, 0]);
  return letters >= SHORTEST_PROSE * rows.length ? name : null;
}

function ownColumns({ node_id, attributes }, prose) {
  const filled = Object.entries(attributes).filter(([, value]) => (value ?? "") !== "");
  const others = filled.filter(([name]) => name !== prose);
  const isLong =
    others.length > COLUMNS_AT_FIRST || filled.some(([, value]) => value.length > LETTERS_AT_FIRST);
  const place = h("div");

  function draw(isWhole) {
    const cut = (value) =>
      isWhole || value.length <= LETTERS_AT_FIRST
        ? value
        : `${[...value].slice(0, LETTERS_AT_FIRST).join("")}…`;
    const pair = ([name, value]) => h("span", text(name), ": ", text(cut(value)));
    return fill(
      place,
      prose !== null && attributes[prose] && h("p", text(cut(attributes[prose]))),
      h("small.pairs", (isWhole ? others : others.slice(0, COLUMNS_AT_FIRST)).map(pair)),
    );
  }

  const onclick = () => {
    const isWhole = more.ariaExpanded !== "true";
    more.ariaExpanded = String(isWhole);
    draw(isWhole);
  };
  const named = { "aria-expanded": "false", "aria-label": `Whole row ${node_id}` };
  const more = h("button.link", { ...named, onclick }, "Whole row");
  return [draw(false), isLong && more];
}

function origin({ label, source, given_label, given_split, reviewer }) {
  const split = given_split && given_split !== "train" && `${splitName(given_split)} label`;
  if (source === "given") {
    const giver = reviewer ? ["By ", text(reviewer)] : "Given";
    return h("small.origin", giver, split && `, as a ${split}`);
  }
  if (given_label === null) return h("small.origin", SOURCES[source]);
  return given_label === label
    ? h("small.origin", `Predicted, and agrees with its ${split}`)
    : h("small.origin.differs", `Predicted, but its ${split} is `, text(given_label || "no tags"));
}
