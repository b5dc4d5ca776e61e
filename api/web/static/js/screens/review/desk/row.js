// A row as a person reads it: its text, then its other columns, and what has been said of it.

import { h } from "../../../shared/dom.js";
import { moment, splitName, wholePercent } from "../../../shared/format.js";
import { isLabel } from "../../../shared/tags.js";
import { text } from "../../../shared/widgets.js";

const SHORTEST_PROSE = 40;
const FEW_COLUMNS = 6;
const EXCERPT_CHARACTERS = 200;

/** Nothing is cut off. `words` are the model's features, which are marked where they stand. */
export function rowContent(attributes, words = []) {
  const [prose, other] = divided(attributes);
  if (!prose.length && !other.length) return h("p.muted", "This row has no columns to show.");
  const passage = ([name, value]) => {
    const own = words.filter(({ column }) => column === name).map((word) => String(word.value));
    return h("div", h("dt", text(name)), h("dd", { dir: "auto" }, marked(value, own)));
  };
  const cell = ([name, value]) => h("div", h("dt", text(name)), h("dd", text(value)));
  return [
    prose.length > 0 && h("dl.prose", prose.map(passage)),
    other.length > 0 && h("dl.cells", other.map(cell)),
  ];
}

/** Enough of another row to tell what it is about. */
export function excerpt(attributes) {
  const [prose, other] = divided(attributes);
  const parts = prose.length ? prose.map(([, value]) => value) : other.map((one) => one.join(": "));
  const whole = parts.join(" · ").replace(/\s+/g, " ");
  const letters = [...whole.slice(0, 2 * EXCERPT_CHARACTERS + 2)];
  const isCut = letters.length > EXCERPT_CHARACTERS;
  return whole && h("p", text(letters.slice(0, EXCERPT_CHARACTERS).join("")), isCut && "…");
}

/** Each reviewer's latest label for the row. */
export const opinions = ({ history = [] }) => [
  ...new Map(history.map((entry) => [entry.reviewer, entry])).values(),
];

/** What the model and other people have said. */
export function standing(task, row) {
  const line = (...parts) => h("p", parts);
  const { answer, confidence, doubt, given_label, given_split, undoneLabel } = row;
  const latest = opinions(row);
  const opinion = ({ reviewer, label, created_at }) =>
    line(text(reviewer), " said ", task.chip(label), " ", h("small", moment(created_at)));
  return [
    isLabel(undoneLabel) &&
      (row.isBlind
        ? line("Your answer ", task.chip(undoneLabel), " stands until you choose another.")
        : line("You took back ", task.chip(undoneLabel))),
    latest.map(opinion),
    isLabel(given_label) && !latest.length && line("It was uploaded as ", task.chip(given_label)),
    isLabel(row.pseudoLabel) &&
      line("It was uploaded with the pseudo-label ", task.chip(row.pseudoLabel)),
    given_split &&
      given_split !== "train" &&
      h("small", `It is a ${splitName(given_split)} label, and is never trained on.`),
    doubt &&
      line(
        `Models that never saw that label give it ${wholePercent(1 - doubt.score)}, and prefer `,
        task.chip(doubt.suggested_label),
      ),
    isLabel(answer) &&
      line("The model says ", task.chip(answer), `, ${wholePercent(confidence)} sure`),
  ];
}

/** The columns that have a value, as those to read and those to glance at. */
function divided(attributes) {
  const filled = Object.entries(attributes ?? {})
    .filter(([, value]) => value !== null && value !== "")
    .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  // In a wide table, a few words are mostly a category, which should keep its place from row to row.
  const phrase = filled.length > FEW_COLUMNS ? /\p{L}\S*(\s+\S+){4}/u : /\p{L}\S*(\s+\S+){2}/u;
  const isProse = ([, value]) =>
    filled.length === 1 || value.length >= SHORTEST_PROSE || phrase.test(value);
  return [filled.filter(isProse), filled.filter((cell) => !isProse(cell))];
}

function marked(value, words) {
  if (!words.length) return value;
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(${escaped.join("|")})(?![\\p{L}\\p{N}])`, "giu");
  return value.split(pattern).map((part, place) => (place % 2 ? h("mark", part) : part));
}
