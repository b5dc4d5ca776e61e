// Every node's label. The service searches and pages, so the graph's size does not matter.

import { download, get } from "../../shared/api.js";
import { fill, h, keepingFocus } from "../../shared/dom.js";
import { latestOnly, pause, wasAborted } from "../../shared/lifetime.js";
import { action, empty, failure, field, select, share, table, text } from "../../shared/widgets.js";

const ROWS_IN_A_PAGE = 50;
const TYPING_SECONDS = 0.2;
const SOURCES = { given: "Given", pseudo: "Pseudo-label", predicted: "Predicted" };

export async function labelsTab({ path, classes, chip }) {
  const [rows, problem] = [h("div.stack"), h("div")];
  const choices = classes.map((name) => [name, name]);
  const filters = h(
    "form.row.fields",
    { role: "search", oninput: () => show([], TYPING_SECONDS) },
    field(
      "Search",
      h("input", { type: "search", name: "q", maxlength: 1000, placeholder: "Id or label" }),
    ),
    field("Class", select([["", "All"], ...choices], "", { name: "label" })),
    field("Source", select([["", "All"], ...Object.entries(SOURCES)], "", { name: "source" })),
  );
  filters.addEventListener("submit", (event) => event.preventDefault());
  const chosen = () =>
    Object.fromEntries([...filters.elements].map(({ name, value }) => [name, value]));

  const row = ({ node_id, label, confidence, source }) => [
    h("a", { href: `#/${path}/review?${new URLSearchParams({ node: node_id })}` }, text(node_id)),
    ...[chip(label), share(confidence), SOURCES[source]],
  ];

  /** `cursors` lead from the first page to the one to show. */
  const show = latestOnly(async (signal, cursors, delay = 0) => {
    const turn = (name, target) =>
      h("button", { disabled: !target, "data-focus": name, onclick: () => show(target) }, name);
    try {
      await pause(delay, signal);
      const query = { ...chosen(), limit: ROWS_IN_A_PAGE, cursor: cursors.at(-1) };
      const { items, next_cursor } = await get(`${path}/labels`, query, signal);
      const page = [
        table(["Node", "Label", "Confidence", "Source"], items.map(row), ROWS_IN_A_PAGE),
        h(
          "div.row",
          turn("Previous", cursors.length > 0 && cursors.slice(0, -1)),
          h("small", `Page ${cursors.length + 1}`),
          turn("Next", next_cursor && [...cursors, next_cursor]),
        ),
      ];
      keepingFocus(() => fill(rows, items.length ? page : empty("No label matches.")));
    } catch (error) {
      if (!wasAborted(error)) fill(rows, failure(error.message));
    }
  });

  await show([]);
  const save = action(problem, () => download(`${path}/labels`, { ...chosen(), format: "csv" }));
  return h(
    "section.card.stack",
    h("div.row.apart.fields", filters, h("button", { onclick: save }, "Download these as CSV")),
    problem,
    h(
      "small",
      "Pseudo-labels are the answers that ranked surest. Choose a node to see it, or to correct it.",
    ),
    rows,
  );
}
