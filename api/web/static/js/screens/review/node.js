// One node: what the model makes of it, what it is like, whom it knows, and its label to set.

import { h } from "../../shared/dom.js";
import { count, splitName, wholePercent } from "../../shared/format.js";
import { table, text } from "../../shared/widgets.js";

const DIGITS = "1234567890";

/**
 * `row` is its entry in the queue, and `change` the label that the user has set, if any.
 * `decide(label)` hears a class, the empty text to remove the label, or nothing for no change.
 */
export function nodePanel(result, node, row, change, decide) {
  // An uploaded pseudo-label is in the train split too, but to confirm one is a change.
  const given = node.source === "given" ? node.given_label : undefined;
  const choose = (label) => decide(label === given ? undefined : label);
  const shortcuts = new Map();
  const button = (key, onclick, isPressed, ...content) => {
    shortcuts.set(key, onclick);
    const attributes = {
      onclick,
      "data-focus": `key ${key}`,
      "aria-keyshortcuts": key,
      "aria-pressed": String(isPressed),
    };
    return h("button.choice", attributes, h("kbd", key), content);
  };

  const probabilities = new Map(Object.entries(node.probabilities));
  const classes = offered(result.classes, probabilities, row);
  const areDigits = classes.every((label) => /^\d$/.test(label));
  const classButton = (label, index) =>
    button(
      areDigits ? label : DIGITS[index],
      () => choose(label),
      label === (change ?? given),
      result.chip(label),
      h("small", wholePercent(probabilities.get(label))),
    );
  const other = h("input", {
    placeholder: "Another class",
    "aria-label": "Another class",
    required: true,
    size: 14,
    list: "classes",
    onkeydown: ({ key }) => key === "Escape" && other.blur(),
  });
  // Offered as the user types, so that a slip of the finger does not found a new class.
  const known = result.classes.map((value) => h("option", { value }));
  const onsubmit = (event) => {
    event.preventDefault();
    if (other.value.trim()) choose(other.value.trim());
  };
  shortcuts.set("/", () => other.focus());

  const company = node.similar.length ? similarNodes : neighbors;
  const content = [
    h("header", h("h2", "Node ", text(node.node_id)), h("p.muted", standing(node, row, change))),
    h(
      "div.stack.tight",
      h("small", "Set its label. The figures are this job’s probabilities."),
      h("div.row", classes.map(classButton)),
    ),
    h(
      "div.row",
      h(
        "form.row",
        { onsubmit },
        h("kbd", "/"),
        other,
        h("datalist", { id: "classes" }, known),
        h("button", "Set"),
      ),
      given !== undefined && button("x", () => decide(""), change === "", "Remove the label"),
      change !== undefined && button("u", () => decide(), false, "Undo"),
    ),
    h("div.columns.small", company(node, result.chip), attributes(node)),
  ];
  return { content, shortcuts };
}

/** With few classes, each keeps its digit from node to node. With many, the likeliest get them. */
function offered(classes, probabilities, row) {
  if (classes.length <= DIGITS.length) return classes;
  const likeliest = [...probabilities.keys()].sort(
    (a, b) => probabilities.get(b) - probabilities.get(a),
  );
  return [...new Set([row.label, row.suggested_label, ...likeliest].filter(Boolean))].slice(
    0,
    DIGITS.length,
  );
}

function standing(node, { suggested_label, score }, change) {
  const quoted = (label) => h("strong", text(label));
  const sentences = [];
  if (node.source === "given")
    sentences.push(["It was given the label ", quoted(node.given_label), ". "]);
  else
    sentences.push([
      "The model says ",
      quoted(node.label),
      `, with ${wholePercent(node.confidence)} confidence. `,
    ]);
  // A score of 0 may also mean that the label could not be checked.
  if (suggested_label !== undefined && score > 0) {
    const verdict =
      suggested_label === node.given_label
        ? "more than any other class"
        : ["and prefer ", quoted(suggested_label)];
    const likelihood = wholePercent(1 - score);
    sentences.push([`Models that never saw that label give it ${likelihood}, `, verdict, ". "]);
  }
  if (node.split === "train" && node.source !== "given") {
    sentences.push(["It was uploaded with the pseudo-label ", quoted(node.given_label), ". "]);
  }
  if (node.split && node.split !== "train") {
    sentences.push([
      `Its ${splitName(node.split)} label is `,
      quoted(node.given_label),
      "; a label set here is trained on instead. ",
    ]);
  }
  if (change !== undefined)
    sentences.push(change ? ["You set it to ", quoted(change), "."] : "You removed its label.");
  return sentences;
}

function origin({ split, source, confidence }) {
  if (!split) return `predicted, ${wholePercent(confidence)}`;
  return split === "train" && source !== "given" ? "pseudo-label" : `${splitName(split)} label`;
}

function neighbors({ neighbors, degree }, chip) {
  const row = (neighbor) => [
    text(neighbor.node_id),
    chip(neighbor.given_label ?? neighbor.label),
    h("small", origin(neighbor)),
  ];
  const listed = neighbors.length < degree ? `, of which ${neighbors.length} are listed` : "";
  return h(
    "section.stack.tight",
    h("h3", degree ? `${count(degree, "neighbour")}${listed}` : "Neighbours"),
    degree
      ? h("div.limited", table(["Node", "Label", ""], neighbors.map(row)))
      : h("p.muted", "No uploaded edge joins it to another node."),
  );
}

function similarNodes({ similar }, chip) {
  const row = ({ node_id, label, distance }) => [text(node_id), chip(label), distance.toFixed(2)];
  const rows = table(["Node", "Label", "Distance"], similar.map(row));
  return h("section.stack.tight", h("h3", "The most similar labelled nodes"), rows);
}

function attributes(node) {
  const written = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const known = Object.entries(node.attributes).filter(([, value]) => value !== null);
  const rows = known.map(([name, value]) => [text(name), text(written(value))]);
  return h(
    "section.stack.tight",
    h("h3", "Attributes"),
    rows.length
      ? h("div.limited", table(["Column", "Value"], rows))
      : h("p.muted", "No table of its attributes was uploaded."),
  );
}
