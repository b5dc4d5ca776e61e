// A list that may have thousands of entries: a few are shown, and the rest are found by name.

import { fill, h } from "../../shared/dom.js";
import { number } from "../../shared/format.js";

const [FIRST, LAST, STEP] = [9, 3, 100];

/**
 * `rowOf(item)` gives `{element, update}`, and is called once for an item, so a menu that is open
 * or a text half typed outlasts a new answer. Items have a `name`. `isPinned` ones always show.
 */
export function shortlist({ searchLabel, rowOf, isPinned }) {
  const rows = new WeakMap();
  let [items, shownFirst] = [[], FIRST];
  const search = h("input", {
    type: "search",
    "aria-label": searchLabel,
    placeholder: searchLabel,
    oninput: () => draw(),
  });
  const list = h("ul.shortlist");
  const tally = h("small", { role: "status" });
  const more = h("button.quiet", { type: "button", onclick: showMore }, "Show more");
  const finder = h("div.row", search, tally, more);
  const element = h("div.stack.tight", finder, list);

  function showMore() {
    shownFirst += STEP;
    draw();
    if (more.hidden) search.focus();
  }

  function draw() {
    finder.hidden = items.length <= FIRST + LAST;
    const wanted = finder.hidden ? "" : search.value.trim().toLowerCase();
    const found = items.filter(({ name }) => name.toLowerCase().includes(wanted));
    const isShown = (item, place) =>
      place < shownFirst ||
      place >= found.length - LAST ||
      isPinned(item) ||
      item.name.toLowerCase() === wanted;
    const elements = found.filter(isShown).map(updatedRow);
    more.hidden = elements.length === found.length;
    fill(tally, `${number(elements.length)} of ${number(items.length)} shown`);
    const isSame = (element, place) => list.children[place] === element;
    if (elements.length === list.children.length && elements.every(isSame)) return;
    const focused = document.activeElement;
    fill(list, elements);
    if (list.contains(focused)) focused.focus();
  }

  function updatedRow(item) {
    if (!rows.has(item)) rows.set(item, rowOf(item));
    rows.get(item).update();
    return rows.get(item).element;
  }

  function show(newItems) {
    items = newItems;
    element.hidden = !items.length;
    draw();
  }

  return { element, show };
}
