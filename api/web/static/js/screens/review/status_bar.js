// Who is labelling, whether all is saved, and the next round of training.

import { get } from "../../shared/api.js";
import { fill, h } from "../../shared/dom.js";
import { count, wholePercent } from "../../shared/format.js";
import { keepFresh } from "../../shared/jobs.js";
import { screenSignal } from "../../shared/lifetime.js";
import { startRound } from "../../shared/projects.js";
import { action, failure, warnings } from "../../shared/widgets.js";
import { flush, labelsIn, onOutboxChange, unsaved } from "./saving/outbox.js";

const POLL_SECONDS = 3;

export function statusBar(task, who) {
  const signal = screenSignal();
  const saving = h("span.badge");
  const [round, problem, notices] = [h("small", { role: "status" }), h("div"), h("div")];
  const waiting = () => labelsIn(unsaved(task.project.name)).length;
  let watched = task.project.pending_job_id;
  let done = 0;

  const onclick = action(problem, async () => {
    await flush();
    if (waiting()) throw new Error("Some labels are not saved yet, and the round would lack them.");
    watched = (await startRound(task.path)).id;
    await task.refresh();
  });
  const train = h("button", { onclick }, "Start a round");
  // On this button, the Enter that is meant for the next row would start another round.
  train.addEventListener("click", () =>
    document.querySelector(".desk")?.focus({ preventScroll: true }),
  );

  function draw() {
    const { new_labels, pending_job_id, current_round } = task.project;
    const amount = waiting();
    fill(saving, amount ? `${count(amount, "label")} to save` : "All saved");
    saving.classList.toggle("succeeded", !amount);
    train.disabled = pending_job_id !== null;
    const standing = current_round
      ? `Round ${current_round}, and ${count(new_labels, "label")} since`
      : "No model yet";
    const doing = pending_job_id ? "Training…" : standing;
    // Screen readers say a status whenever it is written, and the bar moves often.
    if (round.textContent !== doing) fill(round, doing);
    round.dataset.done = pending_job_id ? wholePercent(done) : "";
    fill(notices, warnings(task.project.warnings));
  }

  async function followRound() {
    watched ??= task.project.pending_job_id;
    if (!watched) return;
    const job = await get(`jobs/${watched}`, {}, signal);
    done = job.progress?.fraction ?? 0;
    if (!job.finished_at) return;
    [watched, done] = [null, 0];
    if (job.error) fill(problem, failure(`The round failed. ${job.error.detail}`));
  }

  let before = waiting();
  onOutboxChange(() => {
    draw();
    // An outage is told by the notice of unsaved labels, and by the rows that do not come.
    if (before > 0 && !waiting()) task.refresh().catch(() => {});
    before = waiting();
  }, signal);
  task.addEventListener("change", draw);
  keepFresh(h("div"), POLL_SECONDS, async () => {
    await followRound();
    await task.refresh();
    return watched ? 1 : POLL_SECONDS;
  });
  draw();
  const bar = h("div.row.apart.progress", h("div.row", who, saving), h("div.row", round, train));
  return [bar, problem, notices];
}
