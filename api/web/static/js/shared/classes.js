// A class has one colour, on every screen.

import { h } from "./dom.js";
import { tagsOf } from "./tags.js";
import { text } from "./widgets.js";

const COLORS = [
  ...["#4f6bed", "#f0932b", "#22a884", "#e5484d", "#a463f2", "#35b6e0"],
  ...["#d9bb1e", "#f078c0", "#9c6b4e", "#8b93a7", "#86c232", "#16707f"],
];
const GOLDEN_ANGLE = 137.5;

const colorAt = (index) =>
  COLORS[index] ?? `hsl(${Math.round(index * GOLDEN_ANGLE) % 360}, 55%, ${42 + (index % 3) * 11}%)`;

export const chip = (name, color) => h("span.chip", { "--color": color }, text(name));

/** With a `separator`, `chip` takes a joined list, and shows each of its tags. */
export function classStyles(classes, separator = null) {
  const colors = new Map(classes.map((name, index) => [name, colorAt(index)]));
  const color = (name) => colors.get(name) ?? colorAt(classes.length);
  const single = (name) => chip(name, color(name));
  const list = (label) => {
    const chips = tagsOf(label, separator).map((tag, place) => [place > 0 && " ", single(tag)]);
    return h("span.tags", chips.length ? chips : h("em.muted", "no tags"));
  };
  return { color, chip: separator ? list : single, separator };
}
