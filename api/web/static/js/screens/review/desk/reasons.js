// Why the model answers as it does, and a row's neighbours. Both fill in after the row has appeared.

import { get } from "../../../shared/api.js";
import { fill, h } from "../../../shared/dom.js";
import { count, splitName, wholePercent } from "../../../shared/format.js";
import { screenSignal, wasAborted } from "../../../shared/lifetime.js";
import { text } from "../../../shared/widgets.js";
import { rowsOf } from "../task.js";
import { excerpt } from "./row.js";

const MOST_EXAMPLES = 3;
const MOST_NEIGHBORS = 6;
const MOST_SHARED_ROWS = 4;

/** Gives `show(row, next, explained)`, which gives an element. `explained` hears the words to mark. */
export function reasonsPanel(task) {
  const signal = screenSignal();
  const explanations = oneAtATime(({ job_id, node_id }) =>
    get(`jobs/${job_id}/explanation`, { node_id }, signal),
  );
  const neighborhoods = oneAtATime(async ({ job_id, node_id }) => {
    const node = await get(`jobs/${job_id}/nodes`, { node_id, limit: MOST_NEIGHBORS }, signal);
    const listed = [...node.neighbors, ...node.similar].slice(0, MOST_NEIGHBORS);
    const ids = listed.map((other) => other.node_id);
    const rows = await rowsOf(`jobs/${job_id}`, ids, { attributes: true }, signal);
    return { ...node, listed: listed.map((one) => ({ ...rows.get(one.node_id), ...one })) };
  });

  return (row, next, explained) => {
    if (!row.job_id) return null;
    const why = h("section.stack.tight", h("h3", "Reasons"), h("p.muted", "Asking the model…"));
    const around = h("section.stack.tight");
    explanations(row, next, (found, error) => {
      fill(why, error ? [h("h3", "Reasons"), missing(error)] : reasons(task, found));
      if (found) explained(found.features);
    });
    neighborhoods(row, next, (found) => found && fill(around, neighbors(task, found)));
    return h("div.card.columns.small.reasons", why, around);
  };
}

/**
 * Loads for the row on the screen, and then for the next. Rows that were passed meanwhile are never
 * asked about, so a quick reviewer leaves no backlog to hold up the service or the saving of labels.
 */
function oneAtATime(load) {
  const known = new Map();
  const nameOf = ({ job_id, node_id }) => `${job_id} ${node_id}`;
  let [wanted, waiting, isLoading] = [[], null, false];

  async function work() {
    if (waiting && known.has(nameOf(wanted[0]))) {
      waiting(...known.get(nameOf(wanted[0])));
      waiting = null;
    }
    const row = wanted.find((each) => !known.has(nameOf(each)));
    if (!row || isLoading) return;
    isLoading = true;
    try {
      known.set(nameOf(row), [await load(row)]);
    } catch (error) {
      if (wasAborted(error)) return;
      known.set(nameOf(row), [null, error]);
    }
    isLoading = false;
    work();
  }

  return (row, next, loaded) => {
    [wanted, waiting] = [next?.job_id ? [row, next] : [row], loaded];
    for (const [name, [, error]] of known) {
      if (error?.mayPass || !wanted.some((each) => nameOf(each) === name)) known.delete(name);
    }
    work();
  };
}

function missing({ status, message }) {
  const added = "This row came after the last round, so it has reasons only after the next.";
  return h("p.muted", status === 404 ? added : message);
}

function reasons(task, { label, features, examples, neighbors, shared_rows: shared }) {
  const feature = ({ name, value }) => {
    const isWord = String(value).toLowerCase() === name;
    return h("li.badge", text(isWord || value === null ? name : `${name}: ${brief(value)}`));
  };
  const example = ({ node_id, attributes }) =>
    h("li", excerpt(attributes), h("small", link(task, node_id)));
  const sharedRow = (row) => h("li", "It ", text(row.text));
  const supporters = neighbors.filter(({ weight }) => weight > 0).map(({ node_id }) => node_id);
  return [
    h("h3", "Reasons for ", task.chip(label)),
    features.length > 0 && h("ul.words", features.map(feature)),
    supporters.length > 0 && h("p", "Its edges to ", text(supporters.join(", "))),
    shared.length > 0 && h("ul.others", shared.slice(0, MOST_SHARED_ROWS).map(sharedRow)),
    examples.length > 0 && h("small", "The closest rows with that label"),
    examples.length > 0 && h("ul.others", examples.slice(0, MOST_EXAMPLES).map(example)),
    features.length + supporters.length + shared.length + examples.length === 0 &&
      h("p.muted", "No single word, column or edge speaks for it."),
  ];
}

function neighbors(task, { degree, listed }) {
  if (!listed.length) return null;
  const entry = (other) =>
    h(
      "li",
      h("div", task.chip(other.given_label ?? other.label), " ", h("small", origin(other))),
      excerpt(other.attributes),
      h("small", link(task, other.node_id)),
    );
  const shown = listed.length < degree ? `${listed.length} of ` : "";
  return [
    h("h3", degree ? shown + count(degree, "neighbour") : "The most similar labelled rows"),
    h("ul.others", listed.map(entry)),
  ];
}

function origin({ split, source, confidence }) {
  if (source === "given") return "given";
  if (!split) return `predicted, ${wholePercent(confidence)}`;
  return split === "train" ? "pseudo-label" : `${splitName(split)} label`;
}

const brief = (value) => (typeof value === "number" ? Number(value.toPrecision(4)) : value);

const link = ({ path }, node) =>
  h("a", { href: `#/${path}/review?${new URLSearchParams({ node })}` }, text(node));
