// The form that adds a link, from a column to a key.

import { fill, h } from "../../../shared/dom.js";
import { failure } from "../../../shared/widgets.js";
import { changingMenu } from "./menu.js";

const ABOUT =
  "It takes the place of any other link from that column. With no table to lead to, it joins the rows that have the same value.";

export function linkForm(choices, changed) {
  const [from, to] = ["From", "To"].map((side) => ({
    table: changingMenu(`${side} table`, update),
    column: changingMenu(`${side} column`),
  }));
  const problem = h("div");

  function update() {
    from.table.offer("Choose a table", choices.used);
    to.table.offer("No table", choices.used);
    for (const end of [from, to]) {
      const table = choices.used.find(({ name }) => name === end.table.value());
      const columns = table?.columns ?? [];
      // A key of several columns is offered whole, at either end.
      const keys = choices.keysOfSeveralColumns().filter((key) => fits(key, columns));
      const offered = [...columns, ...keys.map((key) => ({ name: key.join(",") }))];
      end.column.offer("Choose a column", offered);
    }
    to.column.element.hidden = to.table.value() === null;
  }

  function onsubmit(event) {
    event.preventDefault();
    const ends = to.table.value() === null ? [from] : [from, to];
    const isWhole = ends.every((end) => end.column.value() !== null);
    fill(problem, !isWhole && failure("Choose a table and a column for each end of the link."));
    if (!isWhole) return;
    const [source, key = null] = ends.map((end) => `${end.table.value()}.${end.column.value()}`);
    choices.addLink(source, key);
    changed();
  }

  const menus = [from, to].flatMap(({ table, column }) => [table.element, column.element]);
  const fields = h("div.row.fields", menus, h("button", "Add this link"));
  const form = h("form.stack.tight", { onsubmit }, fields, h("small", ABOUT), problem);
  return { element: h("details", h("summary", "Add a link"), form), update };
}

const fits = (key, columns) => key.every((name) => columns.some((column) => column.name === name));
