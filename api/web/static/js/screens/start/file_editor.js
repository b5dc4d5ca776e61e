// One file of an upload: what it holds, and the role of each column, as the API's `options`.

import { fileReport } from "../../shared/datasets.js";
import { h } from "../../shared/dom.js";
import { words } from "../../shared/format.js";
import { field, select, text } from "../../shared/widgets.js";

const PARTS = {
  edges: { name: "Edges", roles: ["source", "target", "weight", "attribute"] },
  labels: { name: "Labels", roles: ["id", "label"] },
  features: { name: "Features", roles: ["id", "feature"] },
  nodes: { name: "Nodes, with labels or features", roles: ["id", "label", "feature"] },
  graph: { name: "A whole graph", roles: ["label", "feature"] },
};
// A column has these roles when no option gives it another.
const DEFAULT_ROLES = ["feature", "attribute"];
const HEADERS = [
  ["", "Detect a header"],
  ["true", "Has a header"],
  ["false", "Has no header"],
];

/** Changes `upload` in place, and then calls `changed`. */
export function fileEditor(upload, changed, discard) {
  const { file, report } = upload;
  const control = (label, change) => ({
    "aria-label": label,
    "data-focus": `${file.name} ${label}`,
    onchange: ({ target }) => {
      Object.assign(upload, change(target.value));
      changed();
    },
  });
  const parts = Object.entries(PARTS).map(([part, { name }]) => [part, name]);
  const afresh = (part) => ({ part, options: {}, report: null });
  const reset = () => {
    upload.options = {};
    changed();
  };

  function roleCell(column) {
    if (isRun(column)) return words(column.role);
    const current = chosenRole(upload.options, column.name) ?? column.role;
    const roles = new Set([current, ...offeredRoles(upload, column), "ignored"]);
    const change = (role) => ({ options: withRole(upload, column.name, role) });
    const choices = [...roles].map((role) => [role, words(role)]);
    return select(choices, current, control(`Role of ${column.name}`, change));
  }

  // A file that could not be read has no columns to pick from, so they are named instead.
  function columnNames() {
    const roles = PARTS[upload.part].roles.filter((role) => !DEFAULT_ROLES.includes(role));
    return roles.map((role) => {
      const [option, label] = [`${role}_column`, `${words(role)} column`];
      const change = (name) => ({ options: { ...upload.options, [option]: name || undefined } });
      const attributes = { size: 14, value: upload.options[option], ...control(label, change) };
      return field(label, h("input", attributes));
    });
  }

  function header() {
    const change = (value) => ({ options: value ? { header: value === "true" } : {} });
    const chosen = String(upload.options.header ?? "");
    return select(HEADERS, chosen, control("Header", change));
  }

  return h(
    "section.file.stack.tight",
    { "aria-label": file.name },
    h(
      "div.row.apart",
      h("h3", text(file.name)),
      h(
        "div.row",
        select(parts, upload.part, control(`What ${file.name} holds`, afresh)),
        report?.header !== null && header(),
        Object.keys(upload.options).length > 0 && h("button.quiet", { onclick: reset }, "Reset"),
        h("button.quiet", { onclick: discard }, "Remove"),
      ),
    ),
    report && fileReport(report, roleCell),
    upload.isUnread && !report && h("div.row", columnNames()),
  );
}

const isRun = (column) => column.name.includes(" … ");

function chosenRole(options, name) {
  if (options.ignore_columns?.includes(name)) return "ignored";
  return Object.keys(options)
    .find((option) => options[option] === name)
    ?.replace("_column", "");
}

/** Adding a feature means listing them all, which a report that shortens their names rules out. */
function offeredRoles({ part, options, report }, column) {
  const isUndoing = chosenRole(options, column.name) !== undefined;
  const canList = !report.columns.some((each) => isRun(each) && each.role === "feature");
  const isOffered = { feature: isUndoing || canList, attribute: isUndoing };
  return PARTS[part].roles.filter((role) => isOffered[role] ?? true);
}

function withRole({ options, report }, name, role) {
  const without = (value) => (Array.isArray(value) ? value.filter((each) => each !== name) : value);
  const kept = Object.entries(options).filter(([, value]) => value !== name);
  const next = Object.fromEntries(kept.map(([option, value]) => [option, without(value)]));
  if (role === "ignored")
    return { ...next, ignore_columns: [...(next.ignore_columns ?? []), name] };
  if (role === "attribute") return next;
  if (role !== "feature") return { ...next, [`${role}_column`]: name };
  if (chosenRole(options, name) && !next.feature_columns) return next;
  const features = report.columns.filter((column) => column.role === "feature");
  return { ...next, feature_columns: [...features.map((column) => column.name), name] };
}
