// A menu of tables or columns, whose choices change with each preview.

import { fill, h } from "../../../shared/dom.js";
import { field } from "../../../shared/widgets.js";

/** `picked` hears a name, or null. `offer` takes the words for that null, and items with names. */
export function changingMenu(name, picked = () => {}) {
  let names = [];
  const value = () => names[menu.selectedIndex - 1] ?? null;
  const menu = h("select", { "aria-label": name, onchange: () => picked(value()) });
  const none = h("option");

  /** Without `chosen`, an item or null, the present choice stays if it can. */
  function offer(words, items, ...chosen) {
    const wanted = chosen.length ? chosen[0]?.name : value();
    const before = JSON.stringify(names);
    names = items.map((item) => item.name);
    none.text = words;
    // Filling a menu would close it, if it is open.
    if (!menu.length || JSON.stringify(names) !== before) {
      fill(menu, [none, names.map((each) => h("option", { value: each }, each))]);
    }
    menu.selectedIndex = names.indexOf(wanted) + 1;
  }

  return { element: field(name, menu), offer, value };
}
