// How good the labels are, first in one figure and then in detail.

import { get } from "../../shared/api.js";
import { h } from "../../shared/dom.js";
import { count, duration, interval, number, percent, splitName } from "../../shared/format.js";
import { givenLabels, leadingScore } from "../../shared/jobs.js";
import { facts, warnings } from "../../shared/widgets.js";
import { classesCard, confusionCard } from "./classes.js";
import { downloadCard } from "./download.js";
import { stagesCard } from "./stages.js";

export async function overviewTab(result) {
  const metrics = await get(`${result.path}/metrics`);
  return [
    headline(result, metrics),
    warnings(result.job.warnings),
    stagesCard(metrics),
    downloadCard(result, metrics),
    h("div.columns", classesCard(result, metrics), confusionCard(metrics)),
  ];
}

function headline({ job, dataset, classes }, metrics) {
  const unlabeled = dataset.nodes - givenLabels(metrics);
  const [figure, name, ...details] = verdict(metrics, unlabeled, job.spec.method);
  return h(
    "section.card.headline",
    h(
      "div",
      h("p", h("strong", figure), ` ${name}`),
      h("p.muted", details.filter(Boolean).join(" ")),
    ),
    facts([
      ["Labels given", number(givenLabels(metrics))],
      ["Nodes", number(dataset.nodes)],
      ["Classes", number(classes.length)],
      ["Time", duration(job)],
    ]),
  );
}

function verdict({ stages, estimate, baseline }, unlabeled, method) {
  const score = leadingScore(stages);
  const toBeat =
    Number.isFinite(baseline) &&
    `Always answering the largest class would score about ${percent(baseline)}.`;
  if (estimate && score?.split !== "test") {
    const range = `The 90% interval is ${interval(estimate)}`;
    return [
      percent(estimate.accuracy),
      "estimated accuracy",
      `${range}, if your labels resemble the other nodes.`,
      toBeat,
    ];
  }
  if (!score) {
    return [
      number(unlabeled),
      "nodes labelled",
      "Their accuracy is unknown. Upload some labels with the split “test” to measure it, " +
        (method === "auto"
          ? "or label a few nodes under Review for an estimate."
          : "or run the automatic method, which estimates it."),
    ];
  }
  const measured = `Measured on ${count(score.support, `${splitName(score.split)} label`)}`;
  return [
    percent(score.accuracy),
    "accuracy",
    score.split === "test"
      ? `${measured} that training never saw.`
      : `${measured}. They also guided training, so it may flatter.`,
    estimate && `The job’s own estimate was ${percent(estimate.accuracy)} (${interval(estimate)}).`,
    toBeat,
  ];
}
