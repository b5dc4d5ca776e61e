// Small parts that several screens use.

import { fill, h } from "./dom.js";
import { percent } from "./format.js";
import { wasAborted } from "./lifetime.js";

const ROWS_AT_FIRST = 25;

export const text = (value) => h("bdi", value);

export const empty = (...message) => h("p.empty", message);

export const loading = (message = "Loading…") => h("p.loading", { role: "status" }, message);

export const failure = (message) => h("p.notice.bad", { role: "alert" }, message);

export const warnings = (notices) => notices.map(({ detail }) => h("p.notice", detail));

export const field = (name, control) => h("label.field", h("small", name), control);

export const checkbox = (box, name) => h("label.check", box, name);

export const share = (value) =>
  h("span.share", { "--share": `${100 * value}%` }, h("span", percent(value)));

export function card(title, explanation, ...content) {
  const heading = h("header", h("h2", title), explanation && h("p.muted", explanation));
  return h("section.card.stack", heading, content);
}

/** `pairs` are [name, value]. */
export function facts(pairs) {
  const entries = pairs.map(([name, value]) => h("div", h("dt", name), h("dd", value)));
  return h("dl.facts", entries);
}

/** One large `figure` with its `name`, sentences about it, and lesser figures as for `facts`. */
export function headline(figure, name, sentences, pairs, ...more) {
  const about = h("p.muted", sentences.filter(Boolean).join(" "));
  const lead = h("div", h("p", h("strong", figure), ` ${name}`), about);
  return h("section.card.headline", lead, facts(pairs), more);
}

/** `choices` are [value, name]. */
export function select(choices, chosen, attributes = {}) {
  const option = ([value, name]) => h("option", { value, selected: value === chosen }, name);
  return h("select", attributes, choices.map(option));
}

/** `links` are [address, name, whether it is the current one]. */
export function tabs(label, links) {
  const link = ([href, name, isCurrent]) =>
    h("a", { href, "aria-current": isCurrent && "page" }, name);
  return h("nav.tabs", { "aria-label": label }, links.map(link));
}

/** `rows` are lists of cells. Past the first few, they wait behind a button. */
export function table(headings, rows, shown = ROWS_AT_FIRST) {
  const line = (cells) =>
    h(
      "tr",
      cells.map((cell) => h("td", cell)),
    );
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((name) => (name ? h("th", { scope: "col" }, name) : h("td"))),
    ),
  );
  const body = h("tbody", rows.slice(0, shown).map(line));
  const onclick = (event) => {
    fill(body, rows.map(line));
    place.focus({ preventScroll: true });
    event.target.remove();
  };
  const more = rows.length > shown && h("button.quiet", { onclick }, `Show all ${rows.length}`);
  const place = scrolling(h("table", head, body), more);
  return place;
}

/** Its first child may be too wide. Keys can then scroll it, because it takes the focus. */
export function scrolling(...content) {
  const place = h("div.scroll", { tabindex: -1 }, content);
  const sizes = new ResizeObserver(() => {
    place.tabIndex = place.scrollWidth > place.clientWidth ? 0 : -1;
  });
  for (const each of [place, place.firstChild]) sizes.observe(each);
  return place;
}

/**
 * Shows `message` while `load` works, and then its answer, or its error and a way to retry.
 * The element's `settled` resolves at that point.
 */
export function awaited(load, message) {
  const place = h("div.stack");
  async function attempt() {
    fill(place, loading(message));
    try {
      fill(place, await load());
    } catch (error) {
      if (wasAborted(error)) return;
      fill(place, failure(error.message), h("p", h("button", { onclick: attempt }, "Try again")));
      if (error.status === undefined) reportError(error);
    }
  }
  place.settled = attempt();
  return place;
}

/** A handler for a button or form that runs `work(button)` once at a time. Errors go to `place`. */
export function action(place, work) {
  let isBusy = false;
  return async (event) => {
    event.preventDefault();
    if (isBusy) return;
    const button = event.submitter ?? event.currentTarget;
    isBusy = true;
    button.ariaBusy = "true";
    fill(place);
    try {
      await work(button);
    } catch (error) {
      if (!wasAborted(error)) fill(place, failure(error.message));
    }
    isBusy = false;
    button.ariaBusy = null;
  };
}

/** The object in a text box. An empty box is an empty object. */
export function readJson(box, what) {
  try {
    const value = JSON.parse(box.value.trim() || "{}");
    if (value === null || typeof value !== "object" || Array.isArray(value)) {
      throw new Error("It must be in braces.");
    }
    return value;
  } catch (error) {
    throw new Error(`${what} must be a JSON object. ${error.message}`);
  }
}
