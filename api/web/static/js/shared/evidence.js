// Which figures rest on enough labels to be shown. No screen gives an accuracy that fails these.

import { count, percent } from "./format.js";

const FEWEST_LABELS = 10;
const WIDEST_INTERVAL = 0.4;

/** For an estimate with its interval, or for a score with its `support`. */
export function isTelling(figure) {
  if (!figure || figure.checked === 0) return false;
  if (!Number.isFinite(figure.low)) return figure.support >= FEWEST_LABELS;
  return (figure.high ?? figure.precision) - figure.low <= WIDEST_INTERVAL;
}

/**
 * Tags are judged by micro-F1, which here takes the place of the `accuracy` and its interval.
 * `measure` names it, and `wholeLists` keeps the share of lists that are wholly right.
 */
export function leadingFigure(figure) {
  if (!figure || figure.measure) return figure;
  if (!Number.isFinite(figure.micro_f1)) return { ...figure, measure: "accuracy" };
  const { micro_f1, micro_f1_low: low = figure.low, micro_f1_high: high = figure.high } = figure;
  const wholeLists = figure.accuracy;
  return { ...figure, accuracy: micro_f1, low, high, wholeLists, measure: "micro-F1" };
}

/** The name of that figure, for a dataset or a project. */
export const measureOf = ({ multi_label }) => (multi_label ? "micro-F1" : "accuracy");

/** The split whose labels can score the answers: the most trusted that is large enough, if any is. */
export function heldOutScore({ stages }) {
  const scores = ["test", "val"]
    .map((split) => stages.find((row) => row.stage === "final" && row.split === split))
    .filter(Boolean)
    .map(leadingFigure);
  return scores.find(isTelling) ?? scores[0];
}

/**
 * Of a job's scores for its delivered labels, the one that speaks for it, if any can.
 * Train labels are left out: they come back unchanged, so they always score 100%.
 */
export const leadingScore = (scores) =>
  ["test", "estimate", "val"]
    .map((split) => leadingFigure(scores.find((row) => row.split === split)))
    .find(isTelling);

/** What a finished audit has proven. Its bound is a promise, so it is rounded down. */
export function auditClaim({ low, population }) {
  const bound = Math.floor(1000 * low) / 1000;
  if (!bound) return "This audit proves no precision";
  return `At least ${percent(bound)} of ${count(population, "label")} are right`;
}
