// Choosing a row's tags: keys, clicks and a search turn each on or off, and Enter confirms the list.

import { fill, h } from "../../../shared/dom.js";
import { count, wholePercent } from "../../../shared/format.js";
import { isLabel, joinTags } from "../../../shared/tags.js";
import { text } from "../../../shared/widgets.js";
import { DIGITS, offered, withKeys } from "./chooser.js";
import { classFinder } from "./finder.js";
import { opinions } from "./row.js";

/** It takes and gives what `chooser` does. */
export function tagChooser(task, row, recent, choose) {
  const tags = task.classes(recent);
  const areMany = tags.length > DIGITS.length;
  const ticked = new Set(firstTicked(task, row));
  const chances = new Map(row.likeliest?.map(([tag, chance]) => [task.presentName(tag), chance]));
  const listed = [...new Set([...offered(task, row, tags, recent), ...ticked])];
  const keys = withKeys(listed);
  const boxes = new Map();
  const list = h("div.stack.tight", listed.map(entry));
  const summary = h("span");
  const spoken = h("p.spoken", { role: "status" });
  const label = () => joinTags(ticked, task.separator);
  const confirm = h(
    "button.choice.primary",
    { onclick: (event) => choose(label(), event), "aria-keyshortcuts": "Enter" },
    h("kbd", { "aria-hidden": "true" }, "Enter"),
    summary,
  );
  const finder = classFinder(
    tags,
    task.words,
    (tag) => [task.chip(tag), ticked.has(tag) && [" ", h("span.badge", "Remove")]],
    (found) => {
      // A typed name that holds the separator is several tags.
      for (const tag of task.tagsOf(found)) toggle(tag);
      finder.leave();
    },
  );

  function entry(tag) {
    const key = [...keys].find(([, other]) => other === tag)?.[0];
    const onchange = () => toggle(tag);
    const attributes = { type: "checkbox", checked: ticked.has(tag), "aria-keyshortcuts": key };
    boxes.set(tag, h("input", { ...attributes, onchange }));
    const shortcut = h("kbd", { "aria-hidden": "true" }, key);
    return h("label.choice.toggle", shortcut, boxes.get(tag), task.chip(tag), note(tag));
  }

  function note(tag) {
    const givers = opinions(row).filter((one) => task.tagsOf(one.label).includes(tag));
    if (givers.length) return h("small", text(givers.map((one) => one.reviewer).join(", ")));
    // A model that trained on the row's tags favours them, so its figures would mislead.
    const isTelling = chances.has(tag) && !isLabel(row.given_label);
    return isTelling && h("small", wholePercent(chances.get(tag)));
  }

  function toggle(tag) {
    if (!ticked.delete(tag)) ticked.add(tag);
    if (!boxes.has(tag)) {
      const free = [...DIGITS].find((digit) => !keys.has(digit));
      if (free) keys.set(free, tag);
      if (!tags.includes(tag)) tags.push(tag);
      list.append(entry(tag));
    }
    boxes.get(tag).checked = ticked.has(tag);
    fill(spoken, text(tag), ticked.has(tag) ? " is on" : " is off");
    drawSummary();
  }

  function drawSummary() {
    const verb = label() === row.given_label ? "Keep" : "Confirm";
    fill(summary, `${verb} ${ticked.size ? count(ticked.size, "tag") : "no tags"}`);
  }

  function press(event) {
    const { key, target, repeat } = event;
    if (key === "Enter" && !target.closest("a, button, summary")) choose(label(), event);
    else if (!keys.has(key)) return finder.press(event);
    else if (!repeat) toggle(keys.get(key));
    return true;
  }

  drawSummary();
  const parts = areMany ? [finder.element, list] : [list, finder.element];
  return { element: h("div.stack.tight", confirm, parts, spoken), press };
}

/** After an undo, the list is there to be corrected. In a conflict, what all agree on is. */
function firstTicked(task, row) {
  const start = row.undoneLabel ?? row.proposal;
  if (isLabel(start)) return task.tagsOf(start);
  const [first = [], ...others] = opinions(row).map(({ label }) => task.tagsOf(label));
  return first.filter((tag) => others.every((tags) => tags.includes(tag)));
}
