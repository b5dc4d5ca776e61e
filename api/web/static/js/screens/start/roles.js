// What a file or a column can be, and how a choice is put to the API.

export const PARTS = {
  nodes: { name: "Rows to label", roles: ["id", "label", "text", "feature", "id_and_text"] },
  labels: { name: "Labels", roles: ["id", "label"] },
  features: { name: "More features", roles: ["id", "text", "feature", "id_and_text"] },
  edges: { name: "Edges", roles: ["source", "target", "weight", "attribute"] },
  graph: { name: "A whole graph", roles: ["id", "label", "text", "feature"] },
  tables: { name: "Related tables", roles: [] },
};

// A role that is not here is what a column has when no option names it.
const OPTIONS_OF_ROLES = {
  id: ["id_column"],
  label: ["label_column"],
  source: ["source_column"],
  target: ["target_column"],
  weight: ["weight_column"],
  text: ["text_columns"],
  id_and_text: ["id_column", "text_columns"],
  ignored: ["ignore_columns"],
};

/** The role that the service gave a column of a preview, as the menus name it. */
export function foundRole({ role, encoding }) {
  if (encoding !== "text") return role;
  return { feature: "text", id: "id_and_text" }[role] ?? role;
}

export function offeredRoles(part, { guess }) {
  const isOfEdges = part === "graph" && PARTS.edges.roles.includes(guess);
  // No option makes a column an attribute, or stops it from being read as text.
  const isPossible = { attribute: !guess || guess === "attribute", feature: guess !== "text" };
  const roles = PARTS[isOfEdges ? "edges" : part]?.roles ?? [];
  return [...roles.filter((role) => isPossible[role] ?? true), "ignored"];
}

/**
 * The choices that stand, by column. Of two columns chosen as the label, the later wins and the
 * earlier is remembered, so that stepping through a menu with the arrow keys destroys nothing.
 */
export function standingChoices(part, columns) {
  const chosen = columns.filter((each) => each.choice);
  const [choices, taken] = [new Map(), new Set()];
  for (const column of chosen.sort((a, b) => b.chosenAt - a.chosenAt)) {
    const single = OPTIONS_OF_ROLES[column.choice]?.find((option) => option.endsWith("_column"));
    if (taken.has(single) || !offeredRoles(part, column).includes(column.choice)) continue;
    if (single) taken.add(single);
    choices.set(column, column.choice);
  }
  return choices;
}

export function roleOptions(part, columns) {
  const choices = standingChoices(part, columns);
  const options = {};
  for (const [{ name }, role] of choices) {
    for (const option of OPTIONS_OF_ROLES[role] ?? []) {
      if (option.endsWith("_column")) options[option] = name;
      else (options[option] ??= []).push(name);
    }
  }
  // To make a feature of a column that the service would not, all features have to be listed.
  const isForced = ([{ guess }, role]) => role === "feature" && guess && guess !== "feature";
  if ([...choices].some(isForced)) {
    const isUsed = (column) => ["feature", "text"].includes(choices.get(column) ?? column.guess);
    options.feature_columns = columns.filter(isUsed).map(({ name }) => name);
  }
  return options;
}
