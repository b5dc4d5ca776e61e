// The classes: those that the labels show, those that the user names, and what is no class at all.

import { classStyles } from "../../shared/classes.js";
import { fill, h } from "../../shared/dom.js";
import { classWords } from "../../shared/tags.js";
import { text } from "../../shared/widgets.js";
import { shortlist } from "./shortlist.js";

// What the service takes for a missing label in a sheet, beside an empty cell.
const USUALLY_MISSING = ["NULL", "\\N"];
const FEWEST_CLASSES = 2;
const ADVICE = {
  describe: "A few words on what belongs in a class help the model. They are optional.",
  name: "Nothing is labelled yet. Name the classes to sort your texts into, and say in a few words what belongs in each. If a column does hold labels, give it the role “Label” above.",
  label:
    "Nothing is labelled yet. Give the column of labels the role “Label” above, add a file of labels, or press “Label rows first” below. A column with the role “Text” needs no labels.",
};

/** `changed` is called when the files have to be read again. */
export function classEditor(changed) {
  /** By name, kept while a class comes and goes with the choice of the label column. */
  const known = new Map();
  /** Null until the user changes it. */
  let missing = null;
  let [classes, hasText, hasTags, chip] = [[], false, false, null];
  const advice = h("p.muted");
  const found = shortlist({
    searchLabel: "Find a class",
    rowOf: foundRow,
    isPinned: ({ description, isDoubtful }) => description.value !== "" || isDoubtful,
  });
  const added = h("ul.shortlist");
  const onadd = () => addRow().querySelector("input").focus();
  const addButton = h("button", { onclick: onadd }, "Add a class");
  const adding = h("div.stack.tight", added, h("p", addButton));
  const noClasses = h("div.row", { tabindex: -1 });

  const missingNow = () => missing ?? USUALLY_MISSING.filter((value) => !classes.includes(value));

  function setMissing(values) {
    missing = values;
    noClasses.focus({ preventScroll: true });
    changed();
  }

  function entryOf(name) {
    if (!known.has(name)) known.set(name, { name, description: descriptionBox(name) });
    return known.get(name);
  }

  function foundRow({ name, description }) {
    const title = h("div");
    const onclick = () => setMissing([...new Set([...missingNow(), name])]);
    const dismiss = h(
      "button.quiet",
      { onclick, "aria-label": `Not a class: ${name}` },
      "Not a class",
    );
    const update = () => {
      fill(title, chip(name));
      description.hidden = !hasText;
      // Only a whole cell can mean "no label".
      dismiss.hidden = hasTags && !entryOf(name).isDoubtful;
    };
    return { element: h("li.class", title, description, dismiss), update };
  }

  function addRow(name = "", phrase = "") {
    const box = h("input", { placeholder: "Name", value: name, onpaste });
    const description = descriptionBox("", phrase);
    const onclick = () => {
      row.remove();
      numberRows();
      addButton.focus();
    };
    const row = h("li.class", box, description, h("button.quiet", { onclick }, "Remove"));
    added.append(row);
    numberRows();
    return row;
  }

  function numberRows() {
    for (const [place, { children }] of [...added.children].entries()) {
      const labels = ["Name of", "Description of", "Remove"];
      labels.forEach((label, at) => (children[at].ariaLabel = `${label} new class ${place + 1}`));
    }
  }

  /** Lines from a spreadsheet become a class each, with the second column as its description. */
  function onpaste(event) {
    const pasted = event.clipboardData.getData("text").trim();
    if (!/[\n\t]/.test(pasted)) return;
    event.preventDefault();
    for (const { row, name, phrase } of addedClasses()) if (!name && !phrase) row.remove();
    for (const line of pasted.split(/[\r\n]+/)) addRow(...line.split("\t"));
    addButton.focus();
  }

  function addedClasses() {
    return [...added.children].map((row) => {
      const [name, phrase] = [...row.querySelectorAll("input")].map(({ value }) => value.trim());
      return { row, name, phrase };
    });
  }

  function update(dataset, withText) {
    [classes, hasText, hasTags] = [dataset.classes, withText, dataset.multi_label];
    fill(addButton, `Add a ${classWords(dataset.label_separator).one}`);
    ({ chip } = classStyles(classes));
    const doubts = dataset.warnings.find(({ code }) => code === "placeholder_labels")?.detail ?? "";
    const entries = classes.map(entryOf);
    for (const entry of entries) entry.isDoubtful = doubts.includes(`'${entry.name}'`);
    found.show(entries);
    const withoutLabels = hasText ? ADVICE.name : ADVICE.label;
    fill(advice, classes.length ? hasText && ADVICE.describe : withoutLabels);
    adding.hidden = !hasText;
    const wanted = Math.max((hasTags ? 1 : FEWEST_CLASSES) - classes.length, 0);
    for (const { row, name, phrase } of addedClasses()) {
      if (!wanted && !name && !phrase && !row.contains(document.activeElement)) row.remove();
    }
    while (added.children.length < wanted) addRow();
    numberRows();
    drawMissing();
  }

  function drawMissing() {
    const restore = (value) => {
      const onclick = () => setMissing(missingNow().filter((other) => other !== value));
      const label = `Count ${value} as a class`;
      return h("button.token", { onclick, "aria-label": label, title: label }, text(value), " ×");
    };
    const isRelevant = classes.length > 0 || missing !== null;
    const title = h("small", "Values that mean no label: an empty cell");
    fill(noClasses, isRelevant && [title, missingNow().map(restore)]);
  }

  /** For the spec. It throws if a class lacks a name or has another's. */
  function descriptions() {
    const phrases = new Map(classes.map((name) => [name, entryOf(name).description.value.trim()]));
    for (const { name, phrase } of hasText ? addedClasses() : []) {
      if (phrase && !name) throw new Error(`The class described as “${phrase}” needs a name.`);
      if (phrases.has(name)) throw new Error(`Two classes are named “${name}”. Keep one.`);
      if (name) phrases.set(name, phrase || asWords(name));
    }
    return Object.fromEntries([...phrases].filter(([, phrase]) => hasText && phrase));
  }

  function requireEnough() {
    const named = addedClasses().filter(({ name }) => name);
    if (hasText && !hasTags && classes.length + named.length < FEWEST_CLASSES) {
      throw new Error("A job needs two classes or more. Name them under Classes.");
    }
  }

  return {
    elements: [advice, found.element, adding, noClasses],
    update,
    descriptions,
    requireEnough,
    hasAdded: () => hasText && addedClasses().some(({ name }) => name),
    options: () => (missing ? { missing_labels: ["", ...missing] } : {}),
  };
}

/** `cardArrival` and `card_arrival` are described as the two words that they are. */
const asWords = (name) => name.replace(/(?<=[a-z])(?=[A-Z])|[_/-]+/g, " ").trim() || name;

function descriptionBox(name, value) {
  const label = `Description of ${name}`;
  return h("input", { "aria-label": label, placeholder: "What belongs in it", value });
}
