// A threshold that is dragged along a curve or moved by keys, and the true count of rows above it.

import { keepInAddress } from "../../shared/address.js";
import { chart } from "../../shared/charts.js";
import { fill, h } from "../../shared/dom.js";
import { percent } from "../../shared/format.js";
import { latestOnly, pause, wasAborted } from "../../shared/lifetime.js";
import { failure, field } from "../../shared/widgets.js";

const DRAGGING_SECONDS = 0.15;

/** Rounded down, so that the row that sets a threshold passes it. A threshold keeps all of a tie. */
export const asCuts = (points) =>
  points
    .map((point) => ({ ...point, threshold: Math.floor(point.threshold * 1e7) / 1e7 }))
    .filter((point, index, all) => point.threshold !== all[index + 1]?.threshold);

export const indexOfLeast = (items, measure) =>
  items.reduce((best, item, index) => (measure(item) < measure(items[best]) ? index : best), 0);

/**
 * `cuts` run from the highest `threshold` down, and the one nearest to `start` is chosen.
 * `tell(cut, signal)` resolves to the words for a cut, and `remembered(cut)` is the address's query.
 * Any `curve` has a `label`, `option(cut)`, and `distance(cut, [x, y])` from the pointer.
 */
export function thresholdPicker({ name, cuts, start, tell, remembered, curve }) {
  const outcome = h("div.stack.tight.outcome", { role: "status" });
  const value = indexOfLeast(cuts, (cut) => Math.abs(cut.threshold - start));
  const slider = h("input", { type: "range", max: cuts.length - 1, value, oninput: moved });
  const chosen = () => cuts[slider.valueAsNumber];

  function pick(point) {
    const nearest = indexOfLeast(cuts, (cut) => curve.distance(cut, point));
    if (nearest === slider.valueAsNumber) return;
    slider.value = nearest;
    moved();
  }
  const drawn = curve && chart(curve.label, 240, () => curve.option(chosen()), pick);

  const describe = latestOnly(async (signal, delay) => {
    slider.ariaValueText = percent(chosen().threshold);
    outcome.ariaBusy = "true";
    try {
      await pause(delay, signal);
      fill(outcome, await tell(chosen(), signal));
    } catch (error) {
      if (wasAborted(error)) return;
      fill(outcome, failure(error.message));
    }
    outcome.ariaBusy = null;
  });

  function moved() {
    keepInAddress(remembered(chosen()));
    if (drawn) drawn.redraw();
    describe(DRAGGING_SECONDS);
  }

  describe(0);
  return { drawn, controls: [field(name, slider), outcome], chosen };
}
