// Apache ECharts, in the page's colours. It loads with the first chart, after the text is shown.

import { fill, h } from "./dom.js";
import { screenSignal } from "./lifetime.js";
import { failure } from "./widgets.js";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const LABEL_WIDTH = 110;
const LETTER_WIDTH = 7;
const AXIS_MARGIN = 60;

// ECharts empties elements through innerHTML. No other text may become markup.
globalThis.trustedTypes?.createPolicy("default", { createHTML: (html) => (html ? null : "") });

export const themeColor = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * An element that draws the ECharts option `describe(width)`, and again on `.redraw()`.
 * `label` is for screen readers. `onPick([x, y])` follows a press or a drag, in the axes' units.
 */
export function chart(label, height, describe, onPick) {
  const element = h("div.chart", { role: "img", "aria-label": label, "--height": `${height}px` });
  const signal = screenSignal();
  let instance;
  // Merged, because replacing the whole option destroys a tooltip whose timers are still running.
  element.redraw = () => {
    if (element.clientWidth) instance?.setOption(styled(describe(element.clientWidth)));
  };
  if (onPick)
    followDrags(element, (pixel) => instance && onPick(instance.convertFromPixel("grid", pixel)));
  const sizes = new ResizeObserver(() => {
    if (!element.isConnected) return dispose();
    if (!element.clientWidth) return;
    instance?.resize({ width: element.clientWidth });
    element.redraw();
  });
  function dispose() {
    sizes.disconnect();
    instance?.dispose();
    instance = undefined;
  }
  import("../../vendor/echarts/echarts.esm.min.js").then(
    (echarts) => {
      if (signal.aborted) return;
      // The element may not be on the page yet. The observer gives the chart its real width.
      instance = echarts.init(element, null, { width: 1, height });
      sizes.observe(element);
      darkScheme.addEventListener("change", element.redraw, { signal });
      signal.addEventListener("abort", dispose);
    },
    () => fill(element, failure("The chart library did not load. Reload the page.")),
  );
  return element;
}

function followDrags(element, moved) {
  const follow = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    moved([clientX - left, clientY - top]);
  };
  element.classList.add("draggable");
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    follow(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) follow(event);
  });
}

/** Fields for a series: a line across the chart at `x`, with a handle at `y`. */
export function marker(x, y) {
  const [color, quiet] = [themeColor("second"), { silent: true, label: { show: false } }];
  const lineStyle = { color, type: "solid", width: 2 };
  const itemStyle = { color, borderColor: themeColor("card"), borderWidth: 2 };
  const handles = y === undefined ? [] : [{ coord: [x, y] }];
  return {
    markLine: { ...quiet, precision: 4, symbol: "none", lineStyle, data: [{ xAxis: x }] },
    markPoint: { ...quiet, symbol: "circle", symbolSize: 16, itemStyle, data: handles },
  };
}

/** Series that shade from `low` to `high`, for `points` that are [x, low, high]. */
export function band(points) {
  const stacked = { stack: "band", silent: true, showSymbol: false, lineStyle: { width: 0 } };
  const along = (read) => points.map((point) => [point[0], read(point)]);
  const color = themeColor("accent");
  return [
    line(
      "Low",
      along(([, low]) => low),
      color,
      stacked,
    ),
    line(
      "Band",
      along(([, low, high]) => high - low),
      color,
      { ...stacked, areaStyle: { opacity: 0.14 } },
    ),
  ];
}

/** A tooltip of the lines that `describe(point)` gives, as text. */
export function tooltip(describe, trigger = "item") {
  return {
    trigger,
    confine: true,
    transitionDuration: 0,
    backgroundColor: themeColor("card"),
    borderColor: themeColor("line"),
    textStyle: { color: themeColor("text"), fontSize: 13 },
    formatter: (point) => h("div.tooltip", describe(point).join("\n")),
  };
}

export function valueAxis(name, formatter, more = {}) {
  return {
    ...namedAxis(name),
    type: "value",
    axisLabel: { color: themeColor("muted"), formatter, hideOverlap: true },
    splitLine: { lineStyle: { color: themeColor("line") } },
    ...more,
  };
}

export function categoryAxis(name, data, axisLabel = {}) {
  const cut = { width: LABEL_WIDTH, overflow: "truncate", interval: 0 };
  return {
    ...namedAxis(name),
    type: "category",
    data,
    axisLabel: { color: themeColor("muted"), ...cut, ...axisLabel },
  };
}

export function line(name, data, color, more = {}) {
  return { type: "line", name, data, color, showSymbol: data.length === 1, ...more };
}

/**
 * `cells[row][column]` are shaded by `shade(value, row)`, from 0 to 1, and written by `write`.
 * `rows` and `columns` have a `title` and `names`.
 */
export function heatMap(label, { rows, columns, cells, shade, write }) {
  const height = Math.min(640, 110 + 34 * rows.names.length);
  const widest = ({ names }) => LETTER_WIDTH * Math.max(...names.map((name) => name.length));
  const margin = AXIS_MARGIN + Math.min(LABEL_WIDTH, widest(rows));
  return chart(label, height, (width) => {
    const cellWidth = (width - margin) / columns.names.length;
    const cell = (value, row, column) => ({
      value: [column, row, shade(value, row)],
      label: { color: themeColor(shade(value, row) > 0.55 ? "on-accent" : "text") },
    });
    const written = ({ value: [column, row] }) => write(cells[row][column]);
    return {
      xAxis: categoryAxis(columns.title, columns.names, {
        rotate: widest(columns) > cellWidth ? 40 : 0,
      }),
      yAxis: { ...categoryAxis(rows.title, rows.names), inverse: true },
      visualMap: {
        show: false,
        min: 0,
        max: 1,
        inRange: { color: [themeColor("tint"), themeColor("accent")] },
      },
      tooltip: tooltip((point) => [
        `${rows.title}: ${rows.names[point.value[1]]}`,
        `${columns.title}: ${columns.names[point.value[0]]}`,
        written(point),
      ]),
      series: {
        type: "heatmap",
        progressive: 0,
        data: cells.flatMap((values, row) => values.map((value, at) => cell(value, row, at))),
        label: { show: cellWidth > 22, fontSize: cellWidth > 40 ? 12 : 9, formatter: written },
        itemStyle: { borderColor: themeColor("card"), borderWidth: 2, borderRadius: 4 },
      },
    };
  });
}

function namedAxis(name) {
  return {
    name,
    nameLocation: "middle",
    nameGap: 28,
    nameTextStyle: { color: themeColor("muted") },
    axisLine: { show: false },
    axisTick: { show: false },
  };
}

function styled(option) {
  return {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily },
    grid: { top: 10, right: 16, bottom: 4, left: 4, outerBoundsMode: "same" },
    ...option,
  };
}
