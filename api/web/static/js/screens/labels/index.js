// Every row's label, of a job or of a project. The service filters, sorts, counts and pages.

import { keepInAddress } from "../../shared/address.js";
import { get } from "../../shared/api.js";
import { fill, h, keepingFocus } from "../../shared/dom.js";
import { count, number } from "../../shared/format.js";
import { latestOnly, pause, wasAborted } from "../../shared/lifetime.js";
import { empty, failure } from "../../shared/widgets.js";
import { downloadButtons } from "./downloads.js";
import { filterForm, sortedClass } from "./filters.js";
import { rowTable } from "./table.js";

const ROWS_IN_A_PAGE = 50;
const TYPING_SECONDS = 0.2;

/** `source` has the `path` of a job or project, its `classes` and `chip`, and any `rounds`. */
export async function labelsTab(source, query) {
  const [rows, total] = [h("div.stack"), h("p.total", { role: "status" })];
  const filters = filterForm(source, query, () => show([], TYPING_SECONDS));
  let shownCursors;

  /** `cursors` lead from the first page to the one to show. Resolves to whether it is shown. */
  const show = latestOnly(async (signal, cursors, delay = 0) => {
    if (signal.aborted) return false;
    shownCursors = cursors;
    keepInAddress({ ...filters.address(), pages: cursors.join(",") });
    rows.ariaBusy = "true";
    fill(total, "Counting…");
    try {
      await pause(delay, signal);
      const wanted = filters.query();
      const paging = { limit: ROWS_IN_A_PAGE, cursor: cursors.at(-1), count: true };
      const asked = { ...wanted, ...paging, attributes: true };
      const page = await get(`${source.path}/labels`, asked, signal);
      fill(total, h("strong", count(page.total, "row")));
      keepingFocus(() => fill(rows, drawn(page, cursors, sortedClass(wanted.sort))));
      return true;
    } catch (error) {
      if (wasAborted(error)) return false;
      fill(total);
      fill(rows, failure(error.message), h("p", turn("Try again", [])));
      return false;
    } finally {
      if (!signal.aborted) rows.ariaBusy = null;
    }
  });

  // A disabled button would drop the focus on the last page.
  function turn(name, cursors) {
    const onclick = async () => {
      if (cursors && (await show(cursors))) total.scrollIntoView({ block: "nearest" });
    };
    return h("button", { "aria-disabled": !cursors && "true", "data-focus": name, onclick }, name);
  }

  function drawn({ items, next_cursor, total: all }, cursors, likeliest) {
    if (!all) return empty("No row matches.");
    const pages = Math.max(Math.ceil(all / ROWS_IN_A_PAGE), cursors.length + 1);
    const pager = h(
      "nav.row",
      { "aria-label": "Pages" },
      turn("Previous", cursors.length > 0 && cursors.slice(0, -1)),
      h("small", `Page ${number(cursors.length + 1)} of ${number(pages)}`),
      turn("Next", next_cursor && [...cursors, next_cursor]),
    );
    // Its focus passes to the button above, at the top of the next page.
    const onward = next_cursor && fill(turn("Next", [...cursors, next_cursor]), "More rows");
    return [pages > 1 && pager, rowTable(source, items, likeliest), onward && h("p", onward)];
  }

  // A project's rows change while others label, so they are counted again as the file is asked for.
  const countedQuery = async () => (await show(shownCursors)) && filters.query();
  await show(query.get("pages")?.split(",").filter(Boolean) ?? []);
  return [
    h("section.card", filters.element),
    h("section.card.stack", downloadButtons(source.path, countedQuery, total), rows),
  ];
}
