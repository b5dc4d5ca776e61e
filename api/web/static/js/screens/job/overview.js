// How good the labels are, first in one figure and then in detail.

import { get } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { heldOutScore, isTelling, leadingFigure, leadingScore } from "../../shared/evidence.js";
import { count, duration, interval, number, percent, splitName } from "../../shared/format.js";
import { realLabels, realTrainLabels } from "../../shared/datasets.js";
import { classWords } from "../../shared/tags.js";
import { headline, warnings } from "../../shared/widgets.js";
import { classesCard } from "./classes.js";
import { confusionCard } from "./confusion.js";
import { downloadCard } from "./download.js";
import { stagesCard } from "./stages.js";

export async function overviewTab(result, query) {
  const { job, dataset, classes, path, separator } = result;
  const metrics = await get(`${path}/metrics`);
  const [given, trained] = [realLabels(dataset.labeled), realTrainLabels(dataset.labeled)];
  const [figure, name, ...details] = verdict(metrics, dataset.nodes - given, job.spec.method);
  return [
    headline(figure, name, details, [
      ["Labels given", number(given)],
      ...(trained < given ? [["Train labels", number(trained)]] : []),
      ["Nodes", number(dataset.nodes)],
      [classWords(separator).Many, number(classes.length)],
      ["Time", duration(job)],
    ]),
    warnings(job.warnings.map((notice) => withPageAdvice(notice, path))),
    downloadCard(result, metrics, query),
    stagesCard(metrics),
    h("div.columns", classesCard(result, metrics), confusionCard(result, metrics)),
  ];
}

/** The service's advice on a rare class names fields of the API. The page has a screen for it. */
function withPageAdvice(notice, path) {
  if (notice.code !== "rare_class") return notice;
  const [finding] = notice.detail.split(" To find more,");
  return { detail: [finding, " ", h("a", { href: `#/${path}/find` }, "Find more of its rows")] };
}

function verdict(metrics, unlabeled, method) {
  const [estimate, baseline] = [leadingFigure(metrics.estimate), metrics.baseline];
  const heldOut = heldOutScore(metrics);
  const score = leadingScore(
    [heldOut, estimate && { ...estimate, split: "estimate" }].filter(Boolean),
  );
  if (!score) return withoutEvidence(heldOut, unlabeled, method);
  const toBeat =
    score.wholeLists === undefined
      ? Number.isFinite(baseline) &&
        `Always answering the largest class would score about ${percent(baseline)}.`
      : `It counts each tag of each node. The whole list is right for ${percent(score.wholeLists)} of the nodes.`;
  if (score.split === "estimate") {
    const range = `The 90% interval is ${interval(estimate)}`;
    return [
      percent(estimate.accuracy),
      `estimated ${score.measure}`,
      `${range}, if your labels resemble the other nodes.`,
      toBeat,
    ];
  }
  const measured = `Measured on ${heldOutLabels(score)}`;
  return [
    percent(score.accuracy),
    score.measure,
    score.split === "test"
      ? `${measured} that training never saw.`
      : `${measured}. They also guided training, so it may flatter.`,
    isTelling(estimate) &&
      `The job’s own estimate was ${percent(estimate.accuracy)} (${interval(estimate)}).`,
    toBeat,
  ];
}

const heldOutLabels = ({ support, split }) => count(support, `${splitName(split)} label`);

function withoutEvidence(heldOut, unlabeled, method) {
  const right = heldOut && Math.round(heldOut.accuracy * heldOut.support);
  return [
    number(unlabeled),
    unlabeled === 1 ? "new label" : "new labels",
    "Their accuracy is unknown.",
    heldOut && `The job got ${right} of ${heldOutLabels(heldOut)} right, which is too few to tell.`,
    "Upload more labels with the split “test” to measure it,",
    method === "auto"
      ? "or label a few nodes under Review for an estimate."
      : "or run the automatic method, which estimates it.",
  ];
}
