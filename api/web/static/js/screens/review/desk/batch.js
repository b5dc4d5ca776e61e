// Rows like the one on the screen, which can be given its label in one step.

import { get } from "../../../shared/api.js";
import { fill, h } from "../../../shared/dom.js";
import { count, wholePercent } from "../../../shared/format.js";
import { screenSignal } from "../../../shared/lifetime.js";
import { isLabel } from "../../../shared/tags.js";
import { awaited, text } from "../../../shared/widgets.js";
import { rowContent } from "./row.js";

const MOST_ROWS = 8;
// A row that only peeps over the bottom edge has not been read.
const IN_SIGHT = { rootMargin: "0px 0px -60px 0px" };

/**
 * Gives its `element`, `toggle()`, and `ticked()`, the ids that are to share the label. `changed`
 * hears whether it was the page that ticked a row, and not the reviewer.
 */
export function batch(task, row, isDone, changed) {
  const element = h("section.card.stack", { hidden: true, "aria-label": "Similar rows" });
  const ticked = () => [...element.querySelectorAll(":checked")].map((box) => box.value);
  const signal = screenSignal();

  async function load() {
    const query = { node_id: row.node_id, limit: 2 * MOST_ROWS };
    const { items } = await get(`${task.path}/similar`, query, signal);
    const similar = items.filter(({ node_id }) => !isDone(node_id)).slice(0, MOST_ROWS);
    if (!similar.length) return h("p.muted", "No row without a label is like this one.");
    return [
      h("p.muted", "Ticked rows get the label that you choose next. Untick any that differ."),
      h("ul.others.similar", similar.map(entry)),
    ];
  }

  // A row is ticked only once it has been on the screen, so that none is labelled unseen.
  const sight = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((each) => each.isIntersecting)) {
      sight.unobserve(target);
      target.checked = true;
      if (target.isConnected) changed(true);
    }
  }, IN_SIGHT);

  function entry({ node_id, attributes, label, confidence }) {
    const onchange = () => {
      sight.unobserve(box);
      changed(false);
    };
    const box = h("input", { type: "checkbox", value: node_id, onchange });
    if (isLabel(label) && label === row.answer) sight.observe(box);
    const answer = isLabel(label) && [task.chip(label), h("small", wholePercent(confidence))];
    return h("li", h("label.row", box, text(node_id), answer), rowContent(attributes));
  }

  function toggle() {
    element.hidden = !element.hidden;
    sight.disconnect();
    fill(element, !element.hidden && [h("h3", "Similar rows"), awaited(load, "Looking…")]);
    changed(false);
  }

  return { element, toggle, ticked };
}

export const batchSize = (others) =>
  others.length ? `Label this row and ${count(others.length, "similar one")}` : "Label this row";
