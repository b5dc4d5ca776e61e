// Whether the files are related tables, and what changes in an upload if they are.

import { h } from "../../../shared/dom.js";
import { checkbox } from "../../../shared/widgets.js";
import { TableChoices } from "./choices.js";
import { tablesEditor } from "./editor.js";

const isIn = (upload) => (table) => table.upload === upload;

/** `changed` is called when the files have to be read again. */
export function relatedMode(uploads, changed) {
  const choices = new TableChoices();
  const editor = tablesEditor(choices, () => {
    // Once the user has worked on the tables, no guess may take them away.
    chosen = true;
    changed();
  });
  /** The user's word, and else what the files showed. Each is null until there is one. */
  let [chosen, found] = [null, null];
  let known = [];
  const onchange = () => {
    chosen = box.checked;
    // What a file holds, and so the roles of its columns, mean something else in the other reading.
    for (const upload of uploads) upload.forgetRoles();
    changed();
  };
  const box = h("input", { type: "checkbox", onchange });
  const toggle = checkbox(box, "These are related tables, joined by keys");
  const hasDatabase = () => uploads.some(({ preview }) => preview?.format === "sqlite");
  const isOn = () => hasDatabase() || (chosen ?? found ?? false);

  /** To be called before each preview. */
  function followFiles() {
    const isSame = known.length === uploads.length && known.every((each) => uploads.includes(each));
    if (!isSame && (!found || uploads.length < known.length)) found = null;
    if (!uploads.length) chosen = null;
    known = [...uploads];
    choices.keepTablesOf(uploads);
  }

  /** Whether a preview of the files as one graph suggests a look at them as tables. */
  function isWorthTrying({ dataset, files }) {
    if (isOn() || chosen !== null || found !== null) return false;
    if (uploads.some((upload) => upload.isChanged)) return false;
    // Tables of a database seldom make one graph: their ids repeat, or match no other file's.
    const isRefused = uploads.length > 1 && (!dataset || files.some((file) => file.problem));
    const hasSheets = uploads.length === 1 && files[0].sheets.length > 1;
    const isHinted = dataset?.warnings.some(({ code }) => code === "files_look_related");
    return Boolean(isRefused || hasSheets || isHinted);
  }

  /** They are related if a link joins two of them. */
  function judge({ links }) {
    found = links.some(({ to }) => to !== null);
  }

  /** A file of several tables has a preview for each, and one that is left out has none. */
  function learn(answer) {
    if (!isOn() && answer.files.every(({ table }) => table === null)) {
      return uploads.forEach((upload, place) => upload.learn(answer.files[place]));
    }
    found = true;
    for (const upload of uploads) {
      const own = answer.files.filter(({ file }) => file === upload.name);
      if (own[0]?.part === "labels" || own[0]?.problem) upload.learn(own[0]);
      else upload.learnTables(own);
    }
    choices.learn(answer, uploads);
  }

  function update() {
    box.checked = isOn();
    box.disabled = hasDatabase();
    const hasSheets = uploads.some(({ preview }) => preview?.sheets.length > 1);
    toggle.hidden = !isOn() && chosen === null && uploads.length < 2 && !hasSheets;
    if (isOn()) editor.update();
    else editor.element.hidden = true;
  }

  return {
    ...{ isOn, followFiles, isWorthTrying, judge, learn, update },
    elements: [toggle, editor.element],
    options: () => (isOn() ? choices.options() : {}),
    isLeftOut: (upload) =>
      isOn() && !choices.used.some(isIn(upload)) && choices.tables.some(isIn(upload)),
    target: () => (isOn() ? choices.target : null),
  };
}
