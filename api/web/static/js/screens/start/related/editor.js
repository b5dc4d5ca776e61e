// Related tables before the job starts: their drawing, which one to label, and their links.

import { fill, h, keepingFocus } from "../../../shared/dom.js";
import { count } from "../../../shared/format.js";
import { relatedTables } from "../../../shared/related/index.js";
import { checkbox, text } from "../../../shared/widgets.js";
import { columnList } from "../column_list.js";
import { standingChoices } from "../roles.js";
import { inPageWords } from "../wording.js";
import { linkForm } from "./link_form.js";
import { changingMenu } from "./menu.js";

/** Changes `choices` in place, and then calls `changed`. `update()` shows a new preview. */
export function tablesEditor(choices, changed) {
  const target = changingMenu("Table to label", (name) => {
    choices.chosenTarget = choices.used.find((table) => table.name === name) ?? null;
    changed();
  });
  const label = changingMenu("Label column", (name) => {
    const table = (choices.chosenTarget = choices.target);
    for (const column of table.columns) if (column.choice === "label") column.choice = null;
    const column = table.columns.find((each) => each.name === name);
    if (column) table.chooseRole(column, "label");
    changed();
  });
  const onreset = () => {
    choices.resetLinks();
    linksChanged();
  };
  const reset = h("button.quiet", { onclick: onreset }, "Undo my changes to the links");
  const [drawn, list] = [h("div.stack.tight"), h("div.stack.tight")];
  const adding = linkForm(choices, changed);
  const sections = new WeakMap();
  const element = h(
    "section.upload.stack",
    { "aria-label": "Tables and links" },
    h("h3", "Tables and links"),
    h("div.row", target.element, label.element),
    drawn,
    adding.element,
    h("p", reset),
    list,
  );
  let shown;

  /** The button that was pressed is about to go, and the keyboard needs a place to go on from. */
  function linksChanged() {
    adding.element.querySelector("summary").focus({ preventScroll: true });
    changed();
  }

  function removeButton({ from }) {
    const onclick = () => {
      choices.removeLink(from);
      linksChanged();
    };
    const attributes = {
      "aria-label": `Remove the link from ${from}`,
      "data-focus": `link ${from}`,
    };
    return h("button.quiet", { ...attributes, onclick }, "Remove");
  }

  function update() {
    const schema = choices.schema();
    element.hidden = !choices.tables.length;
    target.offer("Choose a table", choices.used, choices.target);
    const columns = choices.target?.columns ?? [];
    const chosen = standingChoices("nodes", columns);
    const labelColumn =
      columns.find((column) => chosen.get(column) === "label") ??
      columns.find((column) => column.role === "label" && !chosen.has(column));
    label.offer(columns.length ? "Choose a column" : "Choose a table first", columns, labelColumn);
    reset.hidden = !choices.hasOwnLinks;
    adding.update();
    // A redraw would lose a click in progress, and how far the drawing was scrolled.
    const standing = JSON.stringify([schema.links, schema.tables.map(outline)]);
    if (standing !== shown) keepingFocus(() => fill(drawn, relatedTables(schema, removeButton)));
    shown = standing;
    const elements = choices.tables.map((table) => {
      if (!sections.has(table)) sections.set(table, tableSection(table, choices, changed));
      return sections.get(table).update();
    });
    const isInPlace = (each, place) => list.children[place] === each;
    if (elements.length !== list.children.length || !elements.every(isInPlace))
      fill(list, elements);
  }

  return { element, update };
}

const outline = ({ name, rows, target }) => [name, rows, target];

function tableSection(table, choices, changed) {
  const onchange = () => {
    table.isLeftOut = !isUsed.checked;
    changed();
  };
  const isUsed = h("input", { type: "checkbox", "aria-label": `Use ${table.name}`, onchange });
  const columns = columnList(table, () => {
    // A label means something only in the target, which must therefore stay.
    if (choices.target === table) choices.chosenTarget = table;
    changed();
  });
  const [size, notes] = [h("span"), h("p.muted")];
  const summary = h("summary", h("strong", text(table.name)), " ", size);
  const details = h("details", summary, h("div.stack.tight", notes, columns.element));
  const element = h("div.table-choices", details, checkbox(isUsed, "Use"));

  function update() {
    const { rows, notes: told } = table.preview;
    isUsed.checked = !table.isLeftOut;
    const counts = `${count(rows, "row")}, ${count(table.columns.length, "column")}`;
    fill(size, table.isLeftOut ? "left out" : counts);
    fill(notes, told.map(inPageWords).join(" ") || null);
    columns.update();
    return element;
  }

  return { update };
}
