// Every element is built here, and strings only ever become text nodes.

/** `h("p.muted", {title: "…", onclick}, "text", child)`. The attributes may be left out. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);

/** As `h`, for the elements of a drawing. */
export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replaces the children. Lists are flattened; null, undefined and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** Runs `redraw`, and gives the focus to the new element with the old one's `data-focus`. */
export function keepingFocus(redraw) {
  const name = document.activeElement?.dataset.focus;
  redraw();
  if (name) document.querySelector(`[data-focus="${CSS.escape(name)}"]`)?.focus();
}

export function setTitle(title) {
  document.title = `${title} · graphlabel`;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
