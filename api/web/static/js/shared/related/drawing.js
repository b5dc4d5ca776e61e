// Tables as boxes, and links as arrows to the keys that they refer to.

import { svg } from "../dom.js";
import { count, number, wholePercent } from "../format.js";
import { arrange } from "./layout.js";

const BOX = { width: 136, height: 52 };
const GAP = { across: 104, acrossOnPhone: 64, down: 18 };
const MARGIN = 3;
const LOOP = { width: 54, height: 26, spacing: 66 };
const PHONE_WIDTH = 600;
const MOST_LETTERS = 15;
const LINE_SPACING = 18;
/** Below this share, a link is drawn as doubtful. */
const WELL_MATCHED = 0.9;

export const isMeasured = ({ to, matched }) => to !== null && matched !== undefined;

/** Rounded down, so that 100% means every value. */
export const matchedShare = ({ matched }) => wholePercent(Math.floor(100 * matched + 1e-9) / 100);

export function drawing(tables, links) {
  const { boxes, lines } = arrange(tables, links);
  const across = innerWidth > PHONE_WIDTH ? GAP.across : GAP.acrossOnPhone;
  const headroom = lines.some(isLoop) ? LOOP.height : 0;
  for (const box of boxes) {
    box.x = MARGIN + box.column * (BOX.width + across);
    box.y = MARGIN + headroom + box.row * (BOX.height + Math.max(GAP.down, headroom + MARGIN));
  }
  const bowed = lines.filter((line) => !isLoop(line) && line.from.column === line.to.column);
  const rights = [...boxes.map(({ x }) => x), ...bowed.map(({ from }) => from.x + across)];
  const width = Math.max(0, ...rights) + BOX.width + MARGIN;
  const height = Math.max(0, ...boxes.map(({ y }) => y)) + BOX.height + MARGIN;
  const target = tables.find((table) => table.target);
  const label = [
    `${count(tables.length, "table")} and ${count(lines.length, "link")}`,
    target && `The rows of ${target.name} get the labels`,
  ];
  const arrows = lines.map((line) => arrow(line, lines, 0.6 * across));
  return svg(
    "svg.schema",
    { role: "img", "aria-label": label.filter(Boolean).join(". "), width, height },
    arrows.map(({ path }) => path),
    boxes.map(drawnBox),
    arrows.map(({ caption }) => caption),
  );
}

function drawnBox({ table, name, x, y }) {
  const letters = [...name];
  const cut =
    letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS - 1).join("")}…` : name;
  const size = table?.target ? `${number(table.rows)} to label` : table && count(table.rows, "row");
  // A nested drawing clips its text, however wide the letters are.
  return svg(
    `g.box${table ? (table.target ? ".target" : "") : ".loose"}`,
    svg("title", name),
    svg("rect", { x, y, ...BOX, rx: table ? 8 : BOX.height / 2 }),
    svg(
      "svg",
      { x: x + 4, y, width: BOX.width - 8, height: BOX.height },
      svg("text.name", { x: "50%", y: 22 }, cut),
      svg("text", { x: "50%", y: 40 }, size ?? "shared values"),
    ),
  );
}

const isLoop = ({ from, to }) => from === to;

function arrow(line, lines, bow) {
  const { link, from, to } = line;
  // Several links between the same tables stand side by side.
  const twins = lines.filter(
    (other) => (other.from === from && other.to === to) || (other.from === to && other.to === from),
  );
  const place = twins.indexOf(line) - (twins.length - 1) / 2;
  const spaced = (wanted, room) => place * Math.min(wanted, room / twins.length);
  const { curve, head, middle } = isLoop(line)
    ? loopAbove(from, spaced(LOOP.spacing, BOX.width))
    : curveBetween(from, to, spaced(LINE_SPACING, BOX.height), bow);
  const kinds = [
    !link.declared && ".inferred",
    link.matched < WELL_MATCHED && ".doubtful",
    link.used === false && ".unused",
  ];
  const group = `g.arrow${kinds.filter(Boolean).join("")}`;
  return {
    path: svg(
      group,
      svg("title", `${link.from} → ${link.to ?? "no table"}`),
      svg("path.line", { d: curve }),
      svg("path.head", { d: head }),
    ),
    caption: isMeasured(link) && svg(group, svg("text", middle, matchedShare(link))),
  };
}

function curveBetween(from, to, shift, bow) {
  const [y1, y2] = [from, to].map(({ y }) => y + BOX.height / 2 + shift);
  // Each end leaves by the side that faces the other. Within a column, both leave to the right.
  const side = (box, other) => (other.column < box.column ? -1 : 1);
  const edge = (box, other) => box.x + (side(box, other) > 0 ? BOX.width : 0);
  const [x1, x2] = [edge(from, to), edge(to, from)];
  const [bend1, bend2] = [x1 + side(from, to) * bow, x2 + side(to, from) * bow];
  return {
    curve: `M${x1},${y1} C${bend1},${y1} ${bend2},${y2} ${x2},${y2}`,
    head: `M${x2},${y2} l${8 * side(to, from)},-4 v8 z`,
    middle: { x: (x1 + 3 * bend1 + 3 * bend2 + x2) / 8, y: (y1 + y2) / 2 + 4 },
  };
}

function loopAbove(box, shift) {
  const [x, reach, rise] = [box.x + BOX.width / 2 + shift, LOOP.width / 2, LOOP.height - 8];
  return {
    curve: `M${x - reach},${box.y} v${-rise} h${LOOP.width} v${rise}`,
    head: `M${x + reach},${box.y} l-4,-8 h8 z`,
    middle: { x, y: box.y - rise + 4 },
  };
}
