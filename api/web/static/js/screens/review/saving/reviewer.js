// Who is labelling: the API key's name, or else a name that is asked for once.

import { get } from "../../../shared/api.js";
import { h } from "../../../shared/dom.js";
import { storedKey } from "../../../shared/key.js";
import { card, field } from "../../../shared/widgets.js";

const NAME = "graphlabel.reviewer";
const namesByKey = new Map();

/** Null on a service without keys. */
export async function keyName(signal) {
  if (!namesByKey.has(storedKey())) {
    const { name } = await get("key", {}, signal);
    namesByKey.set(storedKey(), name);
  }
  return namesByKey.get(storedKey());
}

export const givenName = () => localStorage.getItem(NAME);

export function nameForm(named) {
  const input = h("input", {
    required: true,
    maxlength: 200,
    pattern: "[^\\t]*\\S[^\\t]*",
    autocomplete: "name",
    value: givenName(),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    localStorage.setItem(NAME, input.value.trim());
    named();
  };
  return card(
    "Who is labelling?",
    "Your name is stored with each of your labels, so that a team can see who said what.",
    h("form.row.fields", { onsubmit }, field("Your name", input), h("button.primary", "Start")),
  );
}
