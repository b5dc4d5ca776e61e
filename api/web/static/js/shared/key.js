// The API key. It is kept for this tab only.

import { h } from "./dom.js";

const NAME = "graphlabel.key";
const forget = document.querySelector("#forget-key");
let question = null;

export const storedKey = () => sessionStorage.getItem(NAME);

/** Resolves to whether a key was given. Requests that are refused together share one dialog. */
export function askForKey(reason) {
  question ??= showDialog(reason).finally(() => (question = null));
  return question;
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

forget.hidden = !storedKey();
forget.addEventListener("click", () => {
  sessionStorage.removeItem(NAME);
  location.reload();
});
