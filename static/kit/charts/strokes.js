// Draws a series of any length in time that depends on the pixels, not on the browser's stroking.

import { circle } from "../pen.js";

const MOST_DOTS = 2_000;

/** The index of the first x that is not below a value. */
export function bisect(xs, value) {
  let [low, high] = [0, xs.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (xs[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The indices that a range shows, with a neighbour on each side for the line to run to. */
export function inRange({ x }, [low, high]) {
  return [Math.max(bisect(x, low) - 1, 0), Math.min(bisect(x, high) + 1, x.length)];
}

/** Unbroken runs of `{ left, first, least, most, last }`, at most one to a pixel. */
function runsOf({ x, gap = Infinity }, lows, highs, { toLeft }) {
  const [from, to] = inRange({ x }, [toLeft.low, toLeft.high]);
  const runs = [];
  let column = null;
  for (let at = from; at < to; at++) {
    const [left, low, high] = [toLeft(x[at]), lows[at], highs[at]];
    const isKnown = Number.isFinite(low) && Number.isFinite(high);
    if (!isKnown || x[at] - x[at - 1] > gap) column = null;
    if (!isKnown) continue;
    if (!column) runs.push([]);
    if (!column || left - column.left >= 1)
      runs.at(-1).push((column = { left, first: low, least: low, most: high }));
    column.least = Math.min(column.least, low);
    column.most = Math.max(column.most, high);
    column.last = low;
  }
  return runs;
}

export function drawBand(context, series, plot) {
  Object.assign(context, { fillStyle: series.colour, globalAlpha: 0.18 }).beginPath();
  for (const run of runsOf(series, series.low, series.high, plot)) {
    context.moveTo(run[0].left, plot.toTop(run[0].least));
    for (const { left, most } of run) context.lineTo(left, plot.toTop(most));
    for (const { left, least } of run.toReversed()) context.lineTo(left, plot.toTop(least));
  }
  context.fill();
  context.globalAlpha = 1;
}

export function setPen(context, { colour, dash }) {
  Object.assign(context, { strokeStyle: colour, lineWidth: 1.5, lineJoin: "round" });
  context.setLineDash(dash === true ? [5, 4] : dash || []);
  context.beginPath();
  return context;
}

export function drawLine(context, series, plot) {
  const runs = runsOf(series, series.y, series.y, plot);
  setPen(context, series);
  for (const run of runs) {
    context.moveTo(run[0].left, plot.toTop(run[0].first));
    for (const { left, first, least, most, last } of run)
      for (const value of least === most ? [first] : [first, least, most, last])
        context.lineTo(left, plot.toTop(value));
  }
  context.stroke();
  context.setLineDash([]);
  const dotted = runs.filter((run) => series.dots || run.length === 1).flat();
  for (const { left, first } of dotted.slice(0, MOST_DOTS))
    circle(context, left, plot.toTop(first), series.dots ? 3 : 1.5, { fill: series.colour });
}
