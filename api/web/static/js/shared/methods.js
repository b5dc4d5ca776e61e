// The methods in plain words, and the form that turns a choice into a spec.

import { fill, h } from "./dom.js";
import { words } from "./format.js";
import { action, field, readJson, select } from "./widgets.js";

const MODELS = ["appnp", "gcn", "sgc", "arma", "gat", "sage"];

const SETTINGS = {
  effort: () => field("Effort", choose("effort", ["fast", "balanced", "best"], "balanced", words)),
  target_precision: () => {
    const targets = [0.8, 0.9, 0.95, 0.99].map((share) => [share, `${100 * share}%`]);
    const control = select([["", "None"], ...targets], "", { name: "target_precision" });
    return field("Target precision", control);
  },
  model: () =>
    field(
      "Model",
      choose("model", MODELS, "appnp", (name) => name.toUpperCase()),
    ),
};

const METHODS = {
  auto: {
    name: "Automatic",
    about:
      "Tries several methods, blends those that do well on your labels, and estimates its own accuracy. Start here.",
    settings: ["effort", "target_precision"],
  },
  rank_aggregation: {
    name: "Rank aggregation",
    about:
      "Trains four models, adds the answers that all agree on to your labels, and trains again.",
  },
  rank_self_training: {
    name: "Self-training",
    about: "Trains one model, adds its surest answers to your labels, and trains again.",
    settings: ["model"],
  },
  supervised: {
    name: "Supervised",
    about: "Trains one model on your labels alone.",
    settings: ["model"],
  },
  co_gcn: {
    name: "Co-GCN",
    about:
      "For several views of each node. Trains a network for each, and learns which views’ graphs to trust.",
  },
  gcn_fusion: {
    name: "GCN fusion",
    about: "A baseline for Co-GCN: a network for each view, on that view’s own graph.",
  },
  gcn_combined: {
    name: "GCN combined",
    about: "A baseline for Co-GCN: a network for each view, on all views’ graphs together.",
  },
  label_propagation: {
    name: "Label propagation",
    about: "Spreads your labels along the edges. It trains nothing, so it is the quickest.",
  },
};

export function methodName({ method, model, effort }) {
  const { name = method, settings = [] } = METHODS[method] ?? {};
  const detail = settings.includes("model") ? model.name.toUpperCase() : effort;
  return detail ? `${name} (${detail})` : name;
}

/**
 * `ways` has a function for each button, by its name. It takes the spec, and resolves to the
 * address to open. `more` are further fields.
 */
export function methodForm(ways, ...more) {
  const [about, settings, problem] = [h("p.muted"), h("span.row.fields"), h("div")];
  const names = Object.entries(METHODS).map(([method, { name }]) => [method, name]);
  const method = select(names, "auto", { name: "method", onchange: describe });
  const extra = h("textarea", { rows: 3, spellcheck: "false", placeholder: '{"seed": 1}' });

  function describe() {
    const chosen = METHODS[method.value];
    fill(about, chosen.about);
    fill(
      settings,
      (chosen.settings ?? []).map((name) => SETTINGS[name]()),
    );
  }

  const onsubmit = action(problem, async (button) => {
    const chosen = [...new FormData(form)]
      .filter(([, value]) => value !== "")
      .map(([name, value]) => [name, Number(value) || value]);
    const spec = { ...Object.fromEntries(chosen), ...readJson(extra, "The spec") };
    location.hash = await ways[button.textContent](spec);
  });
  const buttons = Object.keys(ways).map((name, at) => h(at ? "button" : "button.primary", name));
  const form = h(
    "form.stack",
    { onsubmit },
    h("div.row.fields", more, field("Method", method), settings),
    about,
    h("div.row", buttons),
    problem,
    h("details", h("summary", "More settings"), field("Any fields of the spec, as JSON", extra)),
  );
  describe();
  return form;
}

function choose(name, values, chosen, write) {
  return select(
    values.map((value) => [value, write(value)]),
    chosen,
    { name },
  );
}
