// Numbers, times and names as people read them.

const NONE = "–";
const SPLITS = { train: "train", val: "validation", test: "test" };
const STAGES = { first: "First stage", second: "Second stage", final: "Delivered labels" };

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 1 });

export const percent = (share, digits = 1) =>
  Number.isFinite(share) ? `${(100 * share).toFixed(digits)}%` : NONE;

/** A share as `percent` rounds it. What is said of two figures must agree with how they read. */
export const asShown = (share) => parseFloat(percent(share)) / 100;

export const wholePercent = (share) => percent(share, 0);

export const interval = ({ low, high }) => `${percent(low)} to ${percent(high)}`;

export const points = (difference) => `${Math.abs(100 * difference).toFixed(1)} points`;

export const count = (amount, one, many = `${one}s`) =>
  `${number(amount)} ${amount === 1 ? one : many}`;

export const words = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** `consistency_mlp` reads "Consistency MLP". */
export const modelName = (name) =>
  words(name)
    .replace(/\b(appnp|arma|gat|gcn|mlp|sage|sgc)\b/gi, (short) => short.toUpperCase())
    .replace("Co GCN", "Co-GCN")
    .replace("self trained", "self-trained");

export const splitName = (split) => SPLITS[split];

export const isView = ({ model }) => model.startsWith("view:");

/** Names a row of scores, or a training curve. */
export function stepName({ stage, model }) {
  if (isView({ model })) return model.replace("view:", "View ");
  if (stage === "final" || model === "auto") return STAGES[stage];
  return `${STAGES[stage]}: ${modelName(model)}`;
}

export const datasetName = (name) => name || "Unnamed dataset";

export const moment = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });

export function duration({ started_at, finished_at }) {
  if (!started_at || !finished_at) return NONE;
  const seconds = (new Date(finished_at) - new Date(started_at)) / 1000;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${number(seconds / 60)} min`;
}
