// Marks that are lines: trips, paths, flows, and any other output of that kind.

import { state } from "../state.js";
import { toPolyline } from "./frames.js";
import { nearestStep, SLACK, strokeLine } from "../../kit/pen.js";

const CROWDED = 150;
const ARC_STEPS = 12;
const BOW = 0.12;
const DASHES = { passenger: [2.5, 2], unknown: [0.1, 2] };

export function drawLines(context, marks, frame, { name, kind, output, data: { vertices } }) {
  const straight = { ...toPolyline(frame, vertices), mark: vertices.mark };
  const line = name === "flows" ? bowed(straight) : straight;
  const isTrips = kind === "trips";
  Object.assign(context, { lineCap: "round", lineJoin: "round", globalAlpha: isTrips ? 0.3 : 0.7 });
  const starts = line.mark.flatMap((mark, at) => (mark === line.mark[at - 1] ? [] : [at]));
  const ranges = starts.map((from, at) => [from, starts[at + 1] ?? line.mark.length]);
  // The heaviest end up on top, but of labelled lines the short, the dashed and the selected do.
  const level = ([from]) => levelOf(marks[line.mark[from]]);
  if (output) ranges.sort((one, other) => level(one) - level(other));
  else ranges.reverse();
  for (const [from, to] of ranges) {
    const { size, colour } = marks[line.mark[from]];
    context.lineWidth = isTrips ? (marks.length > CROWDED ? 1 : 2.5) : 1 + 5 * size ** 2;
    if (output) setLabelledPen(context, marks[line.mark[from]], marks.length > CROWDED);
    strokeLine(context, line, from, to, () => colour);
    if (!isTrips) drawArrow(context, line, from, to);
  }
  return (x, y) => marks[line.mark[nearestStep(line, x, y, 3 + SLACK)]];
}

const levelOf = ({ key, value }) => (state.brushed?.has(key) ? 2 : Number(value in DASHES));

/** For a leg or a car trip, whose colour is its point. Dashes say it again without colour. */
function setLabelledPen(context, { key, value }, isCrowded) {
  const isDimmed = state.brushed?.size > 0 && !state.brushed.has(key);
  Object.assign(context, { lineWidth: isCrowded ? 2 : 3.5, globalAlpha: isDimmed ? 0.08 : 0.85 });
  context.setLineDash((DASHES[value] ?? []).map((length) => length * context.lineWidth));
}

/** Bends each step to its right, which parts the way there from the way back. */
function bowed({ left, top, joined, mark }) {
  const arcs = { left: [], top: [], joined: [], mark: [] };
  joined.forEach((isStep, at) => {
    const [across, down] = [left[at] - left[at - 1], top[at] - top[at - 1]];
    for (let step = 0; isStep && step <= ARC_STEPS; step++) {
      const along = step / ARC_STEPS;
      const aside = 4 * BOW * along * (1 - along);
      arcs.left.push(left[at - 1] + along * across - aside * down);
      arcs.top.push(top[at - 1] + along * down + aside * across);
      arcs.joined.push(step > 0);
      arcs.mark.push(mark[at]);
    }
  });
  return arcs;
}

function drawArrow(context, { left, top, joined }, from, to) {
  const at = Math.ceil((from + to - 1) / 2);
  if (!joined[at] || Math.hypot(left[to - 1] - left[from], top[to - 1] - top[from]) < 40) return;
  const size = 3 + context.lineWidth;
  context.save();
  context.translate((left[at - 1] + left[at]) / 2, (top[at - 1] + top[at]) / 2);
  context.rotate(Math.atan2(top[at] - top[at - 1], left[at] - left[at - 1]));
  Object.assign(context, { fillStyle: context.strokeStyle, globalAlpha: 1 });
  context.fill(new Path2D(`M${size} 0 L${-size} ${size} V${-size} Z`));
  context.restore();
}
