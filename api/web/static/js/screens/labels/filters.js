// The form that chooses rows. Its fields are named as in the address, and mostly as in the API.

import { shareIn } from "../../shared/address.js";
import { h } from "../../shared/dom.js";
import { classWords, NO_TAGS } from "../../shared/tags.js";
import { checkbox, field, select } from "../../shared/widgets.js";

const BY_CLASS = "-probabilities.";
const KINDS = [
  ["", "All"],
  ["new", "Labelled by the model"],
  ["given", "Labelled by people"],
  ["pseudo", "Pseudo-labels (the surest)"],
  ["predicted", "Other predictions"],
];
const ORDERS = [
  ["", "As uploaded"],
  ["confidence", "Least sure first"],
  ["-confidence", "Surest first"],
];

export const sortByClass = (name) => BY_CLASS + name;

export const sortedClass = (sort) =>
  sort?.startsWith(BY_CLASS) ? sort.slice(BY_CLASS.length) : null;

/** Gives the `element`, and what it says now as an `address()` and as the API's `query()`. */
export function filterForm({ classes, separator, rounds = [], hasModel = true }, query, changed) {
  // A link may name a choice that is gone. It is still shown, as it still filters.
  const menu = (name, choices) => {
    const chosen = query.get(name) ?? "";
    const isOffered = choices.some(([value]) => value === chosen);
    return select(isOffered ? choices : [...choices, [chosen, chosen]], chosen, { name });
  };
  const percentBox = (name) => {
    const share = shareIn(query, name);
    const value = share === null ? null : scaled(share, 100);
    return h("input", { type: "number", name, value, min: 0, max: 100, step: "any" });
  };
  const search = { type: "search", name: "q", value: query.get("q"), maxlength: 1000 };
  const likeliest = hasModel ? classes.map((name) => [sortByClass(name), `Likeliest ${name}`]) : [];
  const labels = classes.map((name) => [name, name]);
  if (separator) labels.unshift([NO_TAGS, "No tags"]);
  const since = rounds.map((round) => [round.job_id, `Round ${round.number}`]);
  const probability = field("Probability from (%)", percentBox("min_probability"));
  const keepGiven = h("input", { type: "checkbox", checked: query.get("keep_given") !== "false" });

  const element = h(
    "form.stack",
    { role: "search", onsubmit: (event) => event.preventDefault() },
    h(
      "div.filters",
      field("Search", h("input", { ...search, placeholder: "Id or label" })),
      field(classWords(separator).One, menu("label", [["", "All"], ...labels])),
      field("Rows", menu("rows", KINDS)),
      field("Confidence from (%)", percentBox("min_confidence")),
      field("Confidence up to (%)", percentBox("max_confidence")),
      field("Order", menu("sort", [...ORDERS, ...likeliest])),
      probability,
      since.length > 0 && field("Changed since", menu("changed_since", [["", "Any"], ...since])),
    ),
    checkbox(keepGiven, "Keep uploaded test and validation labels in place of the model’s answer"),
  );
  const offerProbability = () => {
    probability.hidden = sortedClass(element.elements.sort.value) === null;
    element.elements.min_probability.disabled = probability.hidden;
  };
  element.addEventListener("input", () => {
    offerProbability();
    changed();
  });
  offerProbability();

  function address() {
    const used = [...element.elements].filter((control) => control.name && !control.disabled);
    const values = Object.fromEntries(used.map((control) => [control.name, valueOf(control)]));
    return { ...values, keep_given: keepGiven.checked ? null : false };
  }

  function asQuery() {
    const { rows, ...filters } = address();
    return {
      ...filters,
      ...(rows === "new" ? { unlabeled: true } : { source: rows }),
      keep_given: keepGiven.checked,
      probabilities: sortedClass(filters.sort) !== null,
    };
  }

  return { element, address, query: asQuery };
}

function valueOf({ type, value }) {
  if (type === "search") return value.trim();
  if (type !== "number" || value === "") return value;
  return Math.min(1, Math.max(0, scaled(Number(value), 0.01)));
}

/** Without the noise of binary fractions, which would move a row across a threshold. */
const scaled = (value, factor) => Number((value * factor).toPrecision(12));
