// Why a stop got its activity: how far POIs counted, and each one that did, with its share.

import { activityColour } from "../activities.js";
import { INK } from "../colours.js";
import { distance, percent } from "../../kit/words.js";
import { toCanvas, toUnits } from "./frames.js";
import { circle, label } from "../../kit/pen.js";

const [LEAST_DRAWN, LEAST_LABELLED] = [12, 40]; // radii
const MOST_LABELS = 8;
const LINE_HEIGHT = 15;
const MARGIN = 1.3;

export function reachBox({ centre, part }) {
  const half = Math.round(MARGIN * toUnits(part.reach_m, centre.lat));
  return { west: centre._x - half, north: centre._y - half, width: 2 * half, height: 2 * half };
}

export function drawReach(context, frame, { centre, part, evidence }) {
  const place = toCanvas(frame);
  const [left, top] = place(centre._x, centre._y);
  const radius = toUnits(part.reach_m, centre.lat) / frame.pixel;
  if (radius < LEAST_DRAWN) return;
  context.setLineDash([5, 5]);
  circle(context, left, top, radius, { fill: "rgb(255 210 63 / 12%)", stroke: INK });
  context.setLineDash([]);

  const pois = evidence.map((poi) => ({ ...poi, at: place(poi._x, poi._y) }));
  for (const { at, activity, share } of pois) {
    const spoke = new Path2D(`M${left} ${top} L${at.join(" ")}`);
    Object.assign(context, { strokeStyle: activityColour(activity), lineWidth: 1 + 3 * share });
    context.stroke(spoke);
  }
  for (const { at, activity } of pois)
    circle(context, ...at, 4, { fill: "#fff", stroke: activityColour(activity), width: 2.5 });
  circle(context, left, top, 2, { fill: INK });
  if (radius < LEAST_LABELLED) return;

  const reach = `Reach ${distance(part.reach_m)}`;
  label(context, reach, left - context.measureText(reach).width / 2, top - radius - 10);
  drawShares(context, pois.slice(0, MOST_LABELS), left);
}

/** Each label stands on its POI's far side, and moves down until it is clear of the others. */
function drawShares(context, pois, middle) {
  const taken = [];
  for (const { at, name, category, share } of pois) {
    const text = `${name || category} · ${percent(share)}`;
    const width = context.measureText(text).width * 1.1;
    const box = { left: at[0] < middle - 1 ? at[0] - width - 12 : at[0] + 15, top: at[1], width };
    const covers = (other) =>
      Math.abs(other.top - box.top) < LINE_HEIGHT &&
      other.left < box.left + width &&
      box.left < other.left + other.width;
    while (taken.some(covers)) box.top += LINE_HEIGHT / 3;
    taken.push(box);
    label(context, text, box.left, box.top);
  }
}
