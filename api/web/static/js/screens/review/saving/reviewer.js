// Who is labelling: the API key's name, or else a name that is asked for once.

import { get } from "../../../shared/api.js";
import { h } from "../../../shared/dom.js";
import { storedKey } from "../../../shared/key.js";
import { card, field } from "../../../shared/widgets.js";

const NAME = "graphlabel.reviewer";
const callersByKey = new Map();

/** The `name` and the `role` of the key in use. The name is null on a service without keys. */
export async function caller(signal) {
  if (!callersByKey.has(storedKey())) {
    // The request may ask for a key, so its answer is for the one that is stored afterwards.
    const answer = await get("key", {}, signal);
    callersByKey.set(storedKey(), answer);
  }
  return callersByKey.get(storedKey());
}

export const hasUsedKey = (name) => [...callersByKey.values()].some((each) => each.name === name);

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
