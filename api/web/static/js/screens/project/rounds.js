// A project's rounds: what each learned from, what it changed, and the way back to it.

import { address } from "../../shared/address.js";
import { get } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { isTelling, leadingFigure } from "../../shared/evidence.js";
import { interval, moment, number, percent } from "../../shared/format.js";
import { statusBadge } from "../../shared/jobs.js";
import { card, table } from "../../shared/widgets.js";

const ROUNDS_AT_FIRST = 6;

export const canReturnTo = (round) => round.status === "succeeded" && !round.job_deleted;

/** The oldest first, each with its `estimate` as a leading figure. */
export async function everyRound(path, cursor) {
  const { items, next_cursor } = await get(`${path}/rounds`, { limit: 1000, cursor });
  const rounds = items.map((round) => ({ ...round, estimate: leadingFigure(round.estimate) }));
  return next_cursor ? [...rounds, ...(await everyRound(path, next_cursor))] : rounds;
}

/** `returnTo(round)` is the handler that makes a round current. */
export function roundsCard(path, rounds, measure, returnTo) {
  if (!rounds.length) return null;
  const row = (round) => {
    const name = `Round ${round.number}`;
    const link = { href: `#/jobs/${round.job_id}`, "data-focus": round.job_id };
    // The focus goes to the round's link, as this button goes away.
    const back = { onclick: returnTo(round), "data-focus": round.job_id };
    return [
      [round.job_deleted ? name : h("a", link, name), h("small.origin", moment(round.created_at))],
      number(round.labeled.train),
      estimateOf(round),
      round.changed === null ? "–" : number(round.changed),
      round.current
        ? h("span.badge.succeeded", "Current")
        : canReturnTo(round)
          ? h("button", back, `Use round ${round.number}`)
          : stateOf(round),
    ];
  };
  const headings = ["Round", "Train labels", `Estimated ${measure}`, "Answers changed", "State"];
  return card(
    "Rounds",
    "Using an earlier round changes the model’s answers, and leaves people’s labels as they are.",
    h("div.rounds.stacked", table(headings, rounds.toReversed().map(row), ROUNDS_AT_FIRST)),
    changesLink(path, rounds),
  );
}

const estimateOf = ({ estimate }) =>
  isTelling(estimate) ? [percent(estimate.accuracy), h("small.origin", interval(estimate))] : "–";

const stateOf = (round) => (round.job_deleted ? h("small", "Job deleted") : statusBadge(round));

function changesLink(path, rounds) {
  const current = rounds.find((round) => round.current);
  const before = rounds.find((round) => round.job_id === current?.compared_with);
  if (!before || !canReturnTo(before)) return null;
  const href = address(`${path}/labels`, { changed_since: before.job_id });
  return h("p", h("a", { href }, `See the rows that changed since round ${before.number}`));
}
