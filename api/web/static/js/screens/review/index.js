// Going through doubtful and suggested nodes, setting their labels, and running again.

import { computedRows, get } from "../../shared/api.js";
import { fill, h, keepingFocus } from "../../shared/dom.js";
import { count } from "../../shared/format.js";
import { latestOnly, screenSignal, wasAborted } from "../../shared/lifetime.js";
import { action, awaited, empty, failure, loading, text } from "../../shared/widgets.js";
import { Changes } from "./changes.js";
import { nodePanel } from "./node.js";

const QUEUE_LENGTH = 100;
const QUEUES = [
  ["suspects", "Doubtful labels"],
  ["suggestions", "Worth labelling next"],
];

export function reviewTab(result, query) {
  const changes = new Changes(result.job);
  const node = query.get("node");
  // Without given labels, there is nothing to doubt.
  const asked = query.get("queue") ?? (result.dataset.labeled.train ? "suspects" : "suggestions");
  const queue = asked === "suggestions" ? "suggestions" : "suspects";
  const [pending, problem] = [h("div.row"), h("div")];
  let redraw = () => {};

  const runAgain = action(problem, async () => {
    location.hash = `/jobs/${(await changes.runAgain()).id}`;
  });
  const discard = () => {
    if (!confirm(`Discard ${count(changes.size, "change")}?`)) return;
    changes.clear();
    drawPending();
    redraw();
  };

  function drawPending() {
    fill(
      pending,
      h("span.muted", { role: "status" }, count(changes.size, "change")),
      changes.size > 0 && h("button.quiet", { onclick: discard }, "Discard"),
      h("button.primary", { disabled: !changes.size, onclick: runAgain }, "Save and run again"),
    );
  }

  async function load() {
    const rows =
      node === null
        ? await computedRows(`${result.path}/${queue}`, { limit: QUEUE_LENGTH })
        : [{ node_id: node }];
    if (!rows.length) return empty("There is nothing to review here.");
    const walk = walkThrough(rows, result, changes, drawPending);
    redraw = walk.redraw;
    return walk.element;
  }

  const link = ([key, name]) => {
    const href = `#/${result.path}/review?queue=${key}`;
    return h(
      "a.button.choice",
      { href, "aria-current": node === null && key === queue && "true" },
      name,
    );
  };
  const picker = h("nav.row", { "aria-label": "What to review" }, QUEUES.map(link));
  drawPending();
  return [
    h("div.row.apart", picker, pending),
    problem,
    awaited(load, "A worker is checking the labels…"),
  ];
}

function walkThrough(rows, result, changes, changed) {
  const [list, place] = [h("div.queue"), h("section.card.stack", loading())];
  const counter = h("small");
  let position = 0;
  let shortcuts = new Map();

  function drawList() {
    const entry = ({ node_id, label }, index) => {
      const attributes = {
        "aria-current": index === position && "true",
        "data-focus": index === position && "current",
        tabindex: index === position ? 0 : -1,
        onclick: () => show(index),
      };
      const change = changes.get(node_id);
      const state =
        change === undefined ? label && result.chip(label) : h("span.badge.succeeded", "changed");
      return h("button.quiet", attributes, text(node_id), state);
    };
    keepingFocus(() => fill(list, rows.map(entry)));
    fill(counter, `${position + 1} of ${rows.length}`);
    list.scrollTop = list.children[position].offsetTop - list.clientHeight / 2;
  }

  function decide(label) {
    changes.set(rows[position].node_id, label);
    changed();
    show(position + 1);
  }

  const show = latestOnly(async (signal, index) => {
    position = Math.max(0, Math.min(index, rows.length - 1));
    // Until the next node is on the screen, no key or button may label it.
    shortcuts = new Map();
    place.ariaBusy = "true";
    drawList();
    try {
      const node = await get(`${result.path}/nodes`, { node_id: rows[position].node_id }, signal);
      const panel = nodePanel(result, node, rows[position], changes.get(node.node_id), (label) => {
        if (!signal.aborted) decide(label);
      });
      keepingFocus(() => fill(place, panel.content));
      shortcuts = panel.shortcuts;
    } catch (error) {
      if (wasAborted(error)) return;
      fill(place, failure(error.message));
    }
    place.ariaBusy = null;
  });

  const steps = new Map([
    ["j", 1],
    ["ArrowRight", 1],
    ["k", -1],
    ["ArrowLeft", -1],
  ]);
  const onKey = (event) => {
    const isTyping = event.target.closest("input, select, textarea, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (steps.has(event.key)) show(position + steps.get(event.key));
    else if (shortcuts.has(event.key) && !event.repeat) shortcuts.get(event.key)();
    else return;
    event.preventDefault();
  };
  addEventListener("keydown", onKey, { signal: screenSignal() });

  show(0);
  const keys = h("small.keys", h("kbd", "j"), " next ", h("kbd", "k"), " previous");
  const element =
    rows.length > 1
      ? h("div.review", h("div.card.stack.tight", list, h("div.row.apart", counter, keys)), place)
      : place;
  return { element, redraw: () => show(position) };
}
