// The API key. It is kept for this tab only.

import { fill, h } from "./dom.js";

const NAME = "graphlabel.key";
const forget = document.querySelector("#forget-key");
const reminder = h("div.key-reminder", { hidden: true, role: "status" });
let question = null;
let isDeclined = false;

export const storedKey = () => sessionStorage.getItem(NAME);

/**
 * Resolves to whether a key was given. Requests that are refused together share one dialog. After
 * "Not now", a reminder stays on the page, and only the user's own next step asks again.
 */
export async function askForKey(reason) {
  if (isDeclined) return false;
  question ??= showDialog(reason).then((isGiven) => {
    question = null;
    isDeclined = !isGiven;
    remind(isDeclined && reason);
    return isGiven;
  });
  return question;
}

/** The window gets the event `keygiven` if the reminder leads to a key. */
function remind(reason) {
  const onclick = async () => {
    if (await askForKey(reason)) dispatchEvent(new Event("keygiven"));
  };
  reminder.hidden = !reason;
  if (reason) fill(reminder, `${reason}.`, h("button", { onclick }, "Enter a key"));
}

function showDialog(reason) {
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(NAME, input.value.trim());
    forget.hidden = false;
    dialog.close("given");
  };
  const dialog = h(
    "dialog",
    { "aria-label": "API key needed" },
    h(
      "form.stack",
      { onsubmit },
      h("h2", reason),
      h("label.field", h("small", "API key"), input),
      h("small", "To make one: ", h("code", "graphlabel keys create --role write NAME")),
      h(
        "div.row",
        h("button.primary", "Use this key"),
        h("button", { type: "button", onclick: () => dialog.close() }, "Not now"),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "given");
    });
  });
}

function allowQuestion({ target }) {
  if (target.closest("a, button") && !target.closest("dialog")) isDeclined = false;
}

addEventListener("click", allowQuestion, { capture: true });
document.querySelector("main").before(reminder);
forget.hidden = !storedKey();
forget.addEventListener("click", () => {
  sessionStorage.removeItem(NAME);
  location.reload();
});
