// The row that is being labelled, with its keys. Only a row that could be read takes a label.

import { fill, h } from "../../../shared/dom.js";
import { count } from "../../../shared/format.js";
import { screenSignal } from "../../../shared/lifetime.js";
import { isLabel } from "../../../shared/tags.js";
import { failure, loading, text } from "../../../shared/widgets.js";
import { onOutboxChange, stateOf } from "../saving/outbox.js";
import { batch, batchSize } from "./batch.js";
import { chooser } from "./chooser.js";
import { reasonsPanel } from "./reasons.js";
import { rowContent, standing } from "./row.js";
import { sightGuard } from "./sight.js";
import { tagChooser } from "./tag_chooser.js";

const RECENT_STEPS = 5;
const STATES = {
  saved: ["succeeded", "saved"],
  waiting: ["waiting", "not saved yet"],
  refused: ["failed", "not saved"],
  discarded: ["failed", "not saved"],
};

/**
 * `ending()` is shown when no row is left, and `waiting` while rows are fetched. With `batches`,
 * similar rows can share a label.
 */
export function desk(task, walk, { ending, waiting, batches = false }) {
  const signal = screenSignal();
  const place = h("div.desk", { tabindex: -1, role: "group" });
  const [recent, problem] = [h("section.stack.tight.recent"), h("div")];
  const reasonsFor = reasonsPanel(task);
  let shown;
  let press = () => false;

  function attempt(step) {
    if (!task.mayWrite) return fill(problem, failure("This key may only read."));
    try {
      fill(problem);
      step();
    } catch (error) {
      if (error.name !== "QuotaExceededError") throw error;
      fill(problem, failure("That was not saved, because this browser’s storage is full."));
    }
  }

  const undo = (event) => event.repeat || attempt(() => walk.undo());
  const undoButton = () => command("←", "ArrowLeft", "Undo", undo, !walk.steps.length);

  function drawRow(row) {
    const controls = h("div.stack.tight", { role: "group", "aria-label": "Label" });
    const sight = sightGuard(controls, () => walk.rows[0] === row && !signal.aborted);
    const guarded = (event, step) => sight.allows(event) && attempt(step);
    const [heading, content] = [h("h3", batchSize([])), h("div.stack", rowContent(row.attributes))];
    const similar = batch(task, row, walk.isDone, (wasThePage) => {
      if (wasThePage) sight.restart();
      fill(heading, batchSize(similar.ticked()));
      more.ariaExpanded = String(!similar.element.hidden);
    });
    const choose = (label, event) => guarded(event, () => walk.label(label, similar.ticked()));
    const skip = (event) => guarded(event, () => walk.skip());
    const used = walk.steps.filter((step) => step.label).flatMap((step) => task.tagsOf(step.label));
    const choices = (task.separator ? tagChooser : chooser)(task, row, used, choose);
    const more = command("+", "+", "Similar rows", () => {
      similar.toggle();
      // On this button, Enter would close the list again and confirm nothing.
      place.focus({ preventScroll: true });
    });
    more.ariaExpanded = "false";
    const withdraw = (event) => guarded(event, () => walk.label(null));
    const isOwn = row.history?.some(({ reviewer }) => reviewer === task.reviewer);

    fill(
      controls,
      h("div.commands", undoButton(), command("→", "ArrowRight", "Skip", skip), batches && more),
      heading,
      choices.element,
      isOwn && h("button.quiet", { onclick: withdraw }, "Withdraw my label"),
    );
    press = (event) => {
      if (event.key === "ArrowRight") skip(event);
      else if (batches && ["+", "="].includes(event.key)) event.repeat || similar.toggle();
      else return choices.press(event);
      return true;
    };
    const mark = (words) => words.length && fill(content, rowContent(row.attributes, words));
    const said = h("div.stack.tight.said", standing(task, row));
    return [
      h(
        "div.stack.reading",
        h("article.card.stack", h("h2", "Row ", text(row.node_id)), content, said),
        similar.element,
      ),
      h("div.card.stack.choosing", problem, controls, recent),
      reasonsFor(row, walk.rows[1], mark),
    ];
  }

  function drawPause() {
    press = () => false;
    const again = h("p", h("button", { onclick: () => walk.refresh() }, "Try again"));
    const onclick = () => walk.revisitSkipped();
    const skipped = count(walk.skipped, "skipped row");
    const content = walk.problem
      ? [failure(`The next rows could not be fetched. ${walk.problem}`), again]
      : walk.isAtEnd
        ? [ending(), walk.skipped > 0 && h("p", h("button", { onclick }, `Go back to ${skipped}`))]
        : loading(waiting);
    return [
      h("div.card.stack.reading", content),
      walk.steps.length > 0 &&
        h("div.card.stack.choosing", h("div.commands", undoButton()), problem, recent),
    ];
  }

  function draw() {
    drawRecent();
    const [row] = walk.rows;
    const state = row ?? `${walk.problem} ${walk.isAtEnd} ${walk.steps.length}`;
    if (state === shown) return;
    shown = state;
    const hadFocus = place.contains(document.activeElement);
    place.ariaLabel = row ? `Row ${row.node_id}` : "No row";
    fill(place, row ? drawRow(row) : drawPause());
    if (hadFocus) place.focus({ preventScroll: true });
    if (place.getBoundingClientRect().top < 0) place.scrollIntoView();
  }

  function drawRecent() {
    const entry = ({ row, others, label, request }) => {
      const [kind, state] = request ? STATES[stateOf(request)] : ["canceled", "skipped"];
      return h(
        "li",
        h("small", text(row.node_id), others.length > 0 && ` +${others.length}`),
        isLabel(label) ? task.chip(label) : h("span", label === null && "withdrawn"),
        h(`span.badge.${kind}`, state),
      );
    };
    const steps = walk.steps.slice(-RECENT_STEPS).reverse();
    fill(recent, steps.length > 0 && [h("h3", "Your last steps"), h("ol", steps.map(entry))]);
  }

  function onKey(event) {
    if (!place.isConnected || event.altKey || event.target.closest("dialog")) return;
    if (event.target.closest("input:not([type=checkbox]), select, textarea")) return;
    const isChord = event.ctrlKey || event.metaKey;
    if (isChord ? event.key === "z" : event.key === "ArrowLeft") undo(event);
    // A held Enter would click a button again and again.
    else if (!(event.repeat && event.key === "Enter") && (isChord || !press(event))) return;
    event.preventDefault();
  }

  addEventListener("keydown", onKey, { signal });
  walk.addEventListener("change", draw);
  onOutboxChange(drawRecent, signal);
  draw();
  return place;
}

function command(symbol, key, name, onclick, disabled = false) {
  const attributes = { onclick, disabled, "aria-keyshortcuts": key };
  return h("button.quiet", attributes, h("kbd", { "aria-hidden": "true" }, symbol), " ", name);
}
