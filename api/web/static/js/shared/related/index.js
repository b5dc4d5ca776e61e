// Related tables: a drawing of them, and a list that says in words all that it shows.

import { h } from "../dom.js";
import { scrolling, table, text } from "../widgets.js";
import { drawing, isMeasured, matchedShare } from "./drawing.js";

const LEGEND =
  "An arrow leads to the key that a column refers to, with the share of its values that are found there. A dashed one was inferred from names and values.";

/** A link may name its own `origin`. `control(link)` stands beside it in the list. */
export function relatedTables({ tables, links }, control) {
  const row = (link) => [
    [text(link.from), " → ", link.to === null ? "rows with the same value" : text(link.to)],
    isMeasured(link) ? matchedShare(link) : "–",
    [link.origin ?? originOf(link), link.used === false && h("small.origin", "Not used")],
    ...(control ? [control(link)] : []),
  ];
  const headings = ["Link", "Matched", "Origin", ...(control ? [""] : [])];
  const picture = scrolling(drawing(tables, links));
  picture.setAttribute("role", "group");
  picture.setAttribute("aria-label", "Drawing of the tables");
  return [
    picture,
    h("small", links.length ? LEGEND : "No link joins these tables."),
    links.length > 0 && h("div.links.stacked", table(headings, links.map(row), links.length)),
  ];
}

export const originOf = ({ declared }) => (declared ? "Declared" : "Inferred");
