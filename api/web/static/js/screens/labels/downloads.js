// One set of rows in each format.

import { download } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { action, checkbox } from "../../shared/widgets.js";

const FORMATS = [
  ["xlsx", "Excel"],
  ["csv", "CSV"],
  ["jsonl", "JSON Lines"],
  ["parquet", "Parquet"],
];

/** `chosen()` resolves to the rows' query, or to false if there is none. `lead` goes first. */
export function downloadButtons(path, chosen, lead) {
  const problem = h("div");
  const ownColumns = h("input", { type: "checkbox", checked: true });
  const button = ([format, name], index) => {
    const onclick = action(problem, async () => {
      const query = await chosen();
      const shape = { format, attributes: ownColumns.checked };
      if (query) await download(`${path}/labels`, { ...query, ...shape });
    });
    return index === 0
      ? h("button.primary", { onclick }, `Download ${name}`)
      : h("button", { onclick, "aria-label": `Download ${name}` }, name);
  };
  const buttons = h("div.row", FORMATS.map(button), checkbox(ownColumns, "With my columns"));
  return h("div.stack.tight", h("div.row.apart", lead, buttons), problem);
}
