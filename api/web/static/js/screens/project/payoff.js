// Whether more labels still pay, from how the estimate rose with them.

import { band, chart, line, themeColor, tooltip, valueAxis } from "../../shared/charts.js";
import { h } from "../../shared/dom.js";
import { isTelling, measureOf } from "../../shared/evidence.js";
import {
  asShown,
  count,
  interval,
  number,
  percent,
  points,
  wholePercent,
} from "../../shared/format.js";

// Rounds that are closer than this differ mostly by chance.
const LEAST_GROWTH = 1.5;
const LEAST_GAIN_PER_DOUBLING = 0.01;
// A wider interval could hide a gain.
const WIDEST_INTERVAL_TO_STOP = 0.1;

const labelsOf = (round) => round.labeled.train;
const widthOf = ({ estimate }) => estimate.high - estimate.low;

export function payoffCard(path, project, rounds) {
  const estimated = rounds.filter((round) => isTelling(round.estimate));
  if (!rounds.length) return null;
  const { title, about, mayStop } = payoff(estimated, project.spec.method);
  const name = `Estimated ${measureOf(project)}`;
  const audit = h("a.button", { href: `#/${path}/audit` }, "Prove it with an audit");
  return h(
    "section.card.columns",
    h("header.stack.tight", h("h2", title), h("p.muted", about), mayStop && h("p", audit)),
    estimated.length > 1 && chart(`${name} by round`, 220, () => option(estimated, name)),
  );
}

/** `rounds` are those with an estimate, the oldest first. */
function payoff(rounds, method) {
  const last = rounds.at(-1);
  const unknown = "Too early to say whether more labels pay";
  if (!last) {
    const about =
      method === "auto"
        ? "No round could check enough labels for an estimate. Label more rows, and start another."
        : "Only the automatic method estimates its accuracy. Choose it under Manage.";
    return { title: unknown, about };
  }
  const earlier = rounds.findLast((round) => LEAST_GROWTH * labelsOf(round) <= labelsOf(last));
  if (!earlier) {
    const needed = Math.ceil(LEAST_GROWTH * Math.min(...rounds.map(labelsOf)));
    return { title: unknown, about: `A round with ${number(needed)} train labels will show it.` };
  }
  const gain = asShown(last.estimate.accuracy) - asShown(earlier.estimate.accuracy);
  const change =
    `From round ${earlier.number} to round ${last.number}, ` +
    `${count(labelsOf(last) - labelsOf(earlier), "more label")} ` +
    `${gain < 0 ? "lowered" : "raised"} the estimate by ${points(gain)}.`;
  const noise = Math.hypot(widthOf(last), widthOf(earlier)) / 2;
  if (gain > noise) return { title: "More labels still pay", about: change };
  if (gain >= LEAST_GAIN_PER_DOUBLING * Math.log2(labelsOf(last) / labelsOf(earlier))) {
    return { title: "More labels probably still pay", about: `${change} That could be chance.` };
  }
  if (widthOf(last) > WIDEST_INTERVAL_TO_STOP || -gain > noise) {
    const doubt =
      -gain > noise
        ? "Look for conflicts and suspect labels."
        : "The estimate is still too rough to rule out a gain.";
    return { title: unknown, about: `${change} ${doubt}` };
  }
  return {
    title: "More labels have stopped paying",
    about: `${change} If this ${last.estimate.measure} will do, you may stop.`,
    mayStop: true,
  };
}

function option(rounds, name) {
  const data = rounds.map((round) => [round.number, round.estimate.accuracy]);
  const floor = Math.floor(10 * Math.min(...rounds.map((round) => round.estimate.low))) / 10;
  const range = { min: rounds[0].number, max: rounds.at(-1).number, minInterval: 1 };
  return {
    xAxis: valueAxis("Round", undefined, { ...range, splitLine: { show: false } }),
    yAxis: valueAxis(name, wholePercent, { min: floor, max: 1, splitNumber: 4 }),
    tooltip: tooltip(([{ dataIndex }]) => {
      const round = rounds[dataIndex];
      return [
        `Round ${round.number}, with ${count(labelsOf(round), "train label")}`,
        `${percent(round.estimate.accuracy)} (${interval(round.estimate)})`,
      ];
    }, "axis"),
    series: [
      line("Estimate", data, themeColor("accent"), { showSymbol: true, symbolSize: 7 }),
      ...band(rounds.map((round) => [round.number, round.estimate.low, round.estimate.high])),
    ],
  };
}
