// A box that finds a class or a tag by parts of its name, or creates one.

import { fill, h } from "../../../shared/dom.js";
import { text } from "../../../shared/widgets.js";

const MOST_MATCHES = 200;

/** `words` are those of `classWords`. `press(event)` hears the keys that nothing else took. */
export function classFinder(classes, words, chip, choose) {
  const name = classes.length ? `Find or create a ${words.one}` : `Name the first ${words.one}`;
  const input = h("input", {
    role: "combobox",
    placeholder: classes.length ? `Type to find or create a ${words.one}` : name,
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
  list.ariaLabel = words.Many;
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
        place < known ? chip(label) : [h("span.badge", `New ${words.one}`), " ", text(label)],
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
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  function leave() {
    input.value = "";
    input.closest("[tabindex]").focus({ preventScroll: true });
  }

  function press({ key, repeat }) {
    // A letter then lands in the box, as if that had had the focus all along.
    if (key === "/" || (/^\p{L}$/u.test(key) && !repeat)) input.focus();
    return key === "/";
  }

  return { element: h("div.finder", input, list), press, leave };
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
