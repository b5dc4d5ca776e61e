// A file's columns, each with examples of its values and a menu for its role.

import { fill, h } from "../../shared/dom.js";
import { count, words } from "../../shared/format.js";
import { text } from "../../shared/widgets.js";
import { foundRole, offeredRoles, standingChoices } from "./roles.js";
import { shortlist } from "./shortlist.js";
import { inPageWords } from "./wording.js";

// A wide sheet has too many of these to show them all.
const COMMON_ROLES = [null, "feature", "attribute", "ignored"];

export function columnList(upload, changed) {
  let choices;
  const isPinned = (column) => Boolean(column.choice) || !COMMON_ROLES.includes(column.role);
  const list = shortlist({ searchLabel: "Find a column", rowOf, isPinned });

  function rowOf(column) {
    const onchange = () => {
      upload.chooseRole(column, menu.value);
      changed();
    };
    const menu = h("select", { "aria-label": `Role of ${column.name}`, onchange });
    const [examples, use] = [h("small.examples"), h("small")];

    function update() {
      const role = choices.get(column) ?? foundRole(column) ?? "";
      const offered = offeredRoles(upload.part, column);
      const own = [column.guess ?? role, role].filter((each) => !offered.includes(each));
      offer(menu, [...new Set([...own, ...offered])], role);
      fill(examples, column.examples.map(text));
      fill(use, howUsed(column, role));
    }

    const element = h("li.column", h("div", h("strong", text(column.name)), examples), menu, use);
    return { element, update };
  }

  function update() {
    choices = standingChoices(upload.part, upload.columns);
    list.show(upload.columns);
  }

  return { element: list.element, update };
}

function offer(menu, roles, chosen) {
  if (roles.join() !== [...menu.options].map(({ value }) => value).join()) {
    const option = (role) => h("option", { value: role }, role ? words(role) : "Not chosen");
    fill(menu, roles.map(option));
  }
  menu.value = chosen;
}

function howUsed(column, shownRole) {
  const { encoding, dimensions, note } = column;
  const found = foundRole(column);
  const size = dimensions > 1 ? `, ${count(dimensions, "feature")}` : "";
  return [
    found && found !== shownRole && `Read as: ${words(found)}. `,
    encoding && `${words(encoding)}${size}. `,
    note && inPageWords(note),
  ];
}
