// Strokes and shapes that several layers share.

import { INK } from "./palette.js";

// How far a click may miss, in pixels.
export const SLACK = matchMedia("(pointer: coarse)").matches ? 8 : 2;
// A canvas strokes many short paths far faster than one that crosses itself all over.
const PATH_VERTICES = 48;

/** Strokes the steps that end at vertices `from` up to `to`. `colourAt` may vary along the way. */
export function strokeLine(context, { left, top, joined }, from, to, colourAt) {
  let [colour, length] = [null, 0];
  for (let at = from; at < to; at++) {
    if (!joined[at]) continue;
    const wanted = colourAt(at);
    if (wanted !== colour || !joined[at - 1] || length === PATH_VERTICES) {
      if (length) context.stroke();
      if (wanted !== colour) context.strokeStyle = colour = wanted;
      context.beginPath();
      context.moveTo(left[at - 1], top[at - 1]);
      length = 0;
    }
    context.lineTo(left[at], top[at]);
    length++;
  }
  if (length) context.stroke();
}

export function circle(context, left, top, radius, { fill, stroke, width = 1 }) {
  context.beginPath();
  context.arc(left, top, radius, 0, 2 * Math.PI);
  if (fill) Object.assign(context, { fillStyle: fill }).fill();
  if (stroke) Object.assign(context, { strokeStyle: stroke, lineWidth: width }).stroke();
}

/** Text with a halo, so that it reads on any background. */
export function label(context, text, left, top) {
  context.save();
  Object.assign(context, {
    font: `600 ${context.font}`,
    textBaseline: "middle",
    lineJoin: "round",
    lineWidth: 4,
    strokeStyle: "#fff",
    fillStyle: INK,
    globalAlpha: 1,
  });
  context.strokeText(text, left, top);
  context.fillText(text, left, top);
  context.restore();
}

/** The vertex that ends the step nearest to a point, if any is within reach. */
export function nearestStep({ left, top, joined }, x, y, reach) {
  let found = null;
  for (let at = 0; at < left.length; at++) {
    const from = joined[at] ? at - 1 : at;
    const [across, down] = [left[at] - left[from], top[at] - top[from]];
    const along = Math.max(
      0,
      Math.min(
        ((x - left[from]) * across + (y - top[from]) * down) / (across ** 2 + down ** 2 || 1),
        1,
      ),
    );
    const distance = Math.sqrt(
      (left[from] + along * across - x) ** 2 + (top[from] + along * down - y) ** 2,
    );
    if (distance < reach) [found, reach] = [at, distance];
  }
  return found;
}
