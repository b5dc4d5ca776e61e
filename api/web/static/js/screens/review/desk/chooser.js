// Choosing a row's label: by its key, by a click, or by typing to find or create a class.

import { fill, h } from "../../../shared/dom.js";
import { wholePercent } from "../../../shared/format.js";
import { text } from "../../../shared/widgets.js";
import { opinions } from "./row.js";

export const DIGITS = "1234567890";
const MOST_MATCHES = 200;

/**
 * `recent` are the classes that the reviewer has used, the latest last. `choose(label, event)` hears
 * the choice. Gives the `element`, and `press(event)`, which says whether the key was its own.
 */
export function chooser(task, row, recent, choose) {
  const classes = task.classes(recent);
  const chances = new Map(row.likeliest?.map(([name, chance]) => [task.presentName(name), chance]));
  const proposal = row.proposal && task.presentName(row.proposal);
  const keys = withKeys(offered(task, row, classes, recent));
  const finder = classFinder(classes, task.chip, choose);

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
    else if (key === "/") finder.focus();
    else {
      // The letter then lands in the box, as if that had had the focus all along.
      if (/^\p{L}$/u.test(key) && !event.repeat) finder.focus();
      return false;
    }
    return true;
  }
  return { element, press };
}

/** With few classes, each keeps its key from row to row. With many, the likeliest get them. */
function offered(task, row, classes, recent) {
  if (classes.length <= DIGITS.length) return classes;
  const named = [
    row.given_label,
    ...opinions(row).map(({ label }) => label),
    row.doubt?.suggested_label,
    row.answer,
    ...(row.likeliest ?? []).map(([label]) => label),
  ];
  const likely = new Set(named.filter(Boolean).map((label) => task.presentName(label)));
  const latest = new Set([...new Set([...likely, ...recent.toReversed()])].slice(0, DIGITS.length));
  return [...new Set([...likely, ...recent])].filter((label) => latest.has(label));
}

/** A class whose name is a digit has that digit as its key. */
function withKeys(classes) {
  const isDigit = (label) => /^\d$/.test(label);
  const free = [...DIGITS].filter((digit) => !classes.includes(digit));
  return new Map(classes.map((label) => [isDigit(label) ? label : free.shift(), label]));
}

function classFinder(classes, chip, choose) {
  const name = classes.length ? "Find or create a class" : "Name the first class";
  const input = h("input", {
    role: "combobox",
    placeholder: classes.length ? "Type to find or create a class" : name,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    maxlength: 1000,
    "aria-label": name,
    "aria-controls": "found-classes",
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    oninput: () => search(),
    onfocus: () => search(),
    onblur: () => open(false),
    onkeydown,
  });
  // A press on the list must not take the focus, which would close it before the click.
  const onmousedown = (event) => event.preventDefault();
  const list = h("ul.found", { id: "found-classes", role: "listbox", hidden: true, onmousedown });
  list.ariaLabel = "Classes";
  let found = [];
  let active = -1;

  function open(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    if (!isOpen) input.removeAttribute("aria-activedescendant");
  }

  function search() {
    const typed = input.value.trim();
    found = matches(classes, typed).slice(0, MOST_MATCHES);
    const known = found.length;
    // "Billing" beside "billing" is far more often a slip than a class.
    if (typed && !classes.some((label) => label.toLowerCase() === typed.toLowerCase())) {
      found.push(typed);
    }
    const option = (label, place) =>
      h(
        "li",
        { id: `found-class-${place}`, role: "option", onclick: (event) => choose(label, event) },
        place < known ? chip(label) : [h("span.badge", "New class"), " ", text(label)],
      );
    fill(list, found.map(option));
    open(found.length > 0);
    list.scrollIntoView({ block: "nearest" });
    activate(typed ? 0 : -1);
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
    if (place < 0) return input.removeAttribute("aria-activedescendant");
    input.setAttribute("aria-activedescendant", list.children[place].id);
    list.children[place].scrollIntoView({ block: "nearest" });
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "Enter" && active >= 0) choose(found[active], event);
    else if (event.key === "ArrowDown" && found.length) activate((active + 1) % found.length);
    else if (event.key === "ArrowUp" && found.length)
      activate((active > 0 ? active : found.length) - 1);
    else if (event.key === "Escape") {
      input.value = "";
      input.closest("[tabindex]").focus({ preventScroll: true });
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return { element: h("div.finder", input, list), focus: () => input.focus() };
}

/** The classes that hold every typed word: an equal one first, then those that begin with them. */
function matches(classes, typed) {
  const wanted = folded(typed);
  const words = wanted.split(" ");
  const rank = (label) => {
    const name = folded(label);
    const tests = [
      label === typed,
      name === wanted,
      name.startsWith(wanted),
      words.every((word) => ` ${name}`.includes(` ${word}`)),
      words.every((word) => name.includes(word)),
    ];
    return tests.indexOf(true);
  };
  return classes
    .map((label) => [rank(label), label])
    .filter(([place]) => place >= 0)
    .sort(([a], [b]) => a - b)
    .map(([, label]) => label);
}

/** Without case or accents, and with `_` and the like as spaces. */
const folded = (name) =>
  name
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[\s_/.:-]+/g, " ")
    .toLowerCase();
