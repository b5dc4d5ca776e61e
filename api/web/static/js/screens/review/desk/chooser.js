// Choosing a row's label: by its key, by a click, or by typing to find or create a class.

import { h } from "../../../shared/dom.js";
import { wholePercent } from "../../../shared/format.js";
import { isLabel } from "../../../shared/tags.js";
import { text } from "../../../shared/widgets.js";
import { classFinder } from "./finder.js";
import { opinions } from "./row.js";

export const DIGITS = "1234567890";

/**
 * `recent` are the classes that the reviewer has used, the latest last. `choose(label, event)` hears
 * the choice. Gives the `element`, and `press(event)`, which says whether the key was its own.
 */
export function chooser(task, row, recent, choose) {
  const classes = task.classes(recent);
  const chances = new Map(row.likeliest?.map(([name, chance]) => [task.presentName(name), chance]));
  const proposal = row.proposal && task.presentName(row.proposal);
  const keys = withKeys(offered(task, row, classes, recent));
  const finder = classFinder(classes, task.words, task.chip, choose);

  const button = (selector, key, label, ...content) =>
    h(
      selector,
      { onclick: (event) => choose(label, event), "aria-keyshortcuts": key },
      h("kbd", { "aria-hidden": "true" }, key),
      content,
    );
  const areMany = classes.length > DIGITS.length;
  const note = (label) => {
    const names = opinions(row).filter((one) => one.label === label);
    if (names.length) return h("small", text(names.map((one) => one.reviewer).join(", ")));
    // A model that trained on the row's label favours it, so its figures would mislead.
    const isTelling = areMany && chances.has(label) && !row.given_label;
    return isTelling && h("small", wholePercent(chances.get(label)));
  };
  const verb = row.given_label ? "Keep " : "Confirm ";
  const element = h(
    "div.stack.tight",
    areMany && finder.element,
    proposal && button("button.choice.primary", "Enter", proposal, h("span", verb, text(proposal))),
    [...keys].map(([key, label]) =>
      button("button.choice", key, label, task.chip(label), note(label)),
    ),
    !areMany && finder.element,
  );

  function press(event) {
    const { key, target } = event;
    const label = keys.get(key);
    if (key === "Enter" && proposal && !target.closest("a, button, summary"))
      choose(proposal, event);
    else if (label !== undefined) choose(label, event);
    else return finder.press(event);
    return true;
  }
  return { element, press };
}

/** With few classes, each keeps its key from row to row. With many, the likeliest get them. */
export function offered(task, row, classes, recent) {
  if (classes.length <= DIGITS.length) return classes;
  const named = [
    row.given_label,
    ...opinions(row).map(({ label }) => label),
    row.doubt?.suggested_label,
    row.answer,
    ...(row.likeliest ?? []).map(([label]) => label),
  ];
  const likely = new Set(named.filter(isLabel).flatMap((label) => task.tagsOf(label)));
  const latest = new Set([...new Set([...likely, ...recent.toReversed()])].slice(0, DIGITS.length));
  return [...new Set([...likely, ...recent])].filter((label) => latest.has(label));
}

/** A class whose name is a digit has that digit as its key. Past ten, classes have none. */
export function withKeys(classes) {
  const isDigit = (label) => /^\d$/.test(label);
  const free = [...DIGITS].filter((digit) => !classes.includes(digit));
  const keyed = classes.map((label) => [isDigit(label) ? label : free.shift(), label]);
  return new Map(keyed.filter(([key]) => key));
}
