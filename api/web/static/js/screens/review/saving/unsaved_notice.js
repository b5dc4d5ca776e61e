// Says, on whichever screen is open, that labels could not be saved.

import { fill, h } from "../../../shared/dom.js";
import { count } from "../../../shared/format.js";
import { text } from "../../../shared/widgets.js";
import {
  discardRefused,
  flush,
  labelsIn,
  onOutboxChange,
  outboxTrouble,
  sendAgain,
  unsaved,
} from "./outbox.js";

/** Also sends what an earlier visit left unsaved. */
export function watchOutbox() {
  const message = h("p", { role: "alert" });
  const discard = h("button", { onclick: discardRefused }, "Discard");
  const again = h("button", { onclick: sendAgain }, "Send again");
  const notice = h("aside.unsaved", { "aria-label": "Unsaved labels" }, message, again, discard);
  let shown;

  function draw() {
    const entries = unsaved().filter(({ body }) => body.labels);
    const refused = entries.filter((entry) => entry.refusal);
    const reason = refused[0]?.refusal ?? outboxTrouble();
    const amount = labelsIn(refused.length ? refused : entries).length;
    const isShown = Boolean(reason && amount);
    if (isShown !== notice.isConnected) isShown ? document.body.append(notice) : notice.remove();
    discard.hidden = !refused.length;
    // Screen readers say an alert again whenever it is written.
    if (shown === `${amount} ${reason}`) return;
    shown = `${amount} ${reason}`;
    const outlook = refused.length
      ? ""
      : " Unsaved labels stay in this browser, and are sent again.";
    fill(message, h("strong", `${count(amount, "label")} not saved. `), text(reason), outlook);
  }

  onOutboxChange(draw);
  flush();
}
