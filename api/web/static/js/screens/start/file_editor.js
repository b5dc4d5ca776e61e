// One file of an upload: what it holds, how it is read, and its columns. All can be changed.

import { fill, h } from "../../shared/dom.js";
import { count } from "../../shared/format.js";
import { failure, field, select, text } from "../../shared/widgets.js";
import { columnList } from "./column_list.js";
import { PARTS } from "./roles.js";
import { SETTINGS } from "./settings.js";
import { inPageWords } from "./wording.js";

// A refusal that names one of the folded menus opens them.
const FOLDED_OPTION = /option (delimiter|encoding|decimal|day_first)/;

/** Changes `upload` in place, and then calls `changed`. `update` shows a new preview. */
export function fileEditor(upload, changed, remove) {
  const [title, about, problem] = [h("h3"), h("p.muted"), h("div")];
  const parts = Object.entries(PARTS).map(([part, { name }]) => [part, name]);
  const part = select(parts, null, {
    onchange: () => {
      upload.choosePart(part.value);
      changed();
    },
  });
  part.append(h("option", { value: "", hidden: true }, "Not known"));
  const onreset = () => {
    upload.reset();
    part.focus();
    changed();
  };
  const reset = h("button.quiet", { onclick: onreset }, "Reset");
  const menus = Object.keys(SETTINGS).map((option) => settingMenu(upload, option, changed));
  const fields = (areCommon) =>
    menus.filter(({ isCommon }) => isCommon === areCommon).map(({ element }) => element);
  const folded = h("details", h("summary", "More about this file"), h("div.row", fields(false)));
  const columns = columnList(upload, changed);
  const element = h(
    "section.upload.stack.tight",
    h(
      "div.row.apart",
      title,
      h("div.row", reset, h("button.quiet", { onclick: remove }, "Remove")),
    ),
    about,
    problem,
    h("div.row", named("Holds", part), fields(true)),
    columns.element,
    folded,
  );
  let shownProblem;

  function update(dataset, areRelated) {
    const { name, preview } = upload;
    element.setAttribute("aria-label", name);
    fill(title, text(name));
    fill(about, preview?.format && description(preview));
    part.value = upload.part ?? "";
    // Related tables go only with a file of labels.
    for (const option of [...part.options].filter(({ value }) => value && value !== "labels")) {
      option.hidden = option.disabled = (option.value === "tables") !== areRelated;
    }
    reset.hidden = !upload.isChanged;
    const isOwn = (relation) => `${name}.`.startsWith(`${relation.name}.`);
    const found = { header: preview?.header, directed: dataset?.relations.find(isOwn)?.directed };
    for (const menu of menus) menu.update(found);
    columns.update();
    const detail = preview?.problem?.detail;
    if (detail === shownProblem) return;
    shownProblem = detail;
    fill(problem, detail && failure([h("strong", "Left out. "), inPageWords(detail)]));
    folded.open ||= FOLDED_OPTION.test(detail);
  }

  return { element, update };
}

function description({ format, rows, notes }) {
  const size = rows === null ? "" : `, ${count(rows, "row")}`;
  return [`Read as ${format}${size}.`, ...notes.map(inPageWords)].join(" ");
}

/** Its first choice leaves the option to the service, and says what that `found`. */
function settingMenu(upload, option, changed) {
  const { name, isCommon = false, applies, choices } = SETTINGS[option];
  const onchange = () => {
    upload.set(option, menu.value ? JSON.parse(menu.value) : undefined);
    changed();
  };
  const automatic = h("option", { value: "" });
  const menu = h("select", { onchange }, automatic);
  const element = named(name, menu);

  function update(found) {
    const chosen = upload.settings[option];
    const offered = applies(upload) ? choices(upload) : [];
    element.hidden = !offered.length && chosen === undefined;
    const values = offered.map(([value]) => JSON.stringify(value));
    if (offered.length && values.some((value, at) => value !== menu.options[at + 1]?.value)) {
      const options = offered.map(([, label], at) => h("option", { value: values[at] }, label));
      fill(menu, automatic, options);
    }
    const guess = chosen === undefined && offered.find(([value]) => value === found[option]);
    automatic.text = guess ? `Automatic: ${guess[1].toLowerCase()}` : "Automatic";
    menu.value = JSON.stringify(chosen) ?? "";
  }

  return { element, isCommon, update };
}

/** Without a name of its own, a menu inside a label is read out with all its choices. */
function named(name, menu) {
  menu.setAttribute("aria-label", name);
  return field(name, menu);
}
