// Marks that stand at a point. Each function returns one that finds the mark under the pointer.

import { EVENT_SHAPES } from "../../kit/travel.js";
import { UNKNOWN } from "../activities.js";
import { ALERT, INK } from "../colours.js";
import { sentence } from "../../kit/words.js";
import { circle, label, SLACK } from "../../kit/pen.js";

const CROWDED = 600;
const MOST_RINGS = 30;

function within(marks) {
  return (x, y) => {
    const distance = (mark) => Math.hypot(mark.left - x, mark.top - y);
    const hits = marks.filter((mark) => distance(mark) <= mark.radius + SLACK);
    return hits.reduce((best, mark) => (distance(mark) < distance(best) ? mark : best), hits[0]);
  };
}

function sizeDots(marks) {
  const [least, most] = marks.length > CROWDED ? [2, 3.5] : [3, 7];
  for (const mark of marks) mark.radius = least + (most - least) * mark.size;
}

export function drawDots(context, marks) {
  const width = marks.length > CROWDED ? 0.5 : 1;
  sizeDots(marks);
  const isKnown = (mark) => mark.label !== UNKNOWN;
  const upwards = marks.toSorted((one, other) => isKnown(one) - isKnown(other));
  for (const { left, top, radius, colour: fill } of upwards) {
    circle(context, left, top, radius, { fill, stroke: "#fff", width });
  }
  return within(marks);
}

/** Another result's marks, hollow and underneath, so that they show where this one has none. */
export function drawGhosts(context, marks) {
  sizeDots(marks);
  for (const { left, top, radius } of marks) {
    circle(context, left, top, radius - 0.5, { fill: "#fff", stroke: INK });
  }
}

export function drawCrosses(context, marks) {
  const cross = new Path2D("M-3.5 -3.5 L3.5 3.5 M-3.5 3.5 L3.5 -3.5");
  context.lineCap = "round";
  for (const mark of marks) {
    mark.radius = 5;
    context.translate(mark.left, mark.top);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 3.5 }).stroke(cross);
    Object.assign(context, { strokeStyle: ALERT, lineWidth: 1.75 }).stroke(cross);
    context.translate(-mark.left, -mark.top);
  }
  return within(marks);
}

/** A driving event has a shape of its kind, as well as a colour. */
export function drawEvents(context, marks) {
  const size = marks.length > CROWDED ? 0.7 : 1;
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 2, lineJoin: "round" });
  for (const mark of marks) {
    const shape = new Path2D(EVENT_SHAPES[mark.value]);
    mark.radius = 6 * size;
    context.save();
    context.transform(size, 0, 0, size, mark.left, mark.top);
    context.stroke(shape);
    Object.assign(context, { fillStyle: mark.colour }).fill(shape);
    context.restore();
  }
  return within(marks);
}

/** The named and the weightiest destinations, but for those that would overlap. */
export function drawRings(context, marks) {
  const rings = [];
  for (const mark of marks.filter(({ name }, rank) => name || rank < MOST_RINGS)) {
    mark.radius = 9 + 9 * mark.size;
    const gap = (ring) => Math.hypot(ring.left - mark.left, ring.top - mark.top) - ring.radius;
    if (rings.every((ring) => gap(ring) > mark.radius)) rings.push(mark);
  }
  for (const { left, top, radius } of rings) {
    circle(context, left, top, radius, { stroke: "#fff", width: 4 });
    circle(context, left, top, radius, { stroke: INK, width: 1.5 });
  }
  drawNames(context, rings);

  // A ring's middle is left to the stops in it.
  const find = within(rings);
  return (x, y, isLastResort) => {
    const ring = find(x, y);
    const isOnRim = ring && Math.hypot(ring.left - x, ring.top - y) > ring.radius - 4;
    return isOnRim || isLastResort ? ring : null;
  };
}

function drawNames(context, rings) {
  const taken = [];
  for (const { name, role, left: middle, top, radius } of rings) {
    const text = name ?? (role && `${sentence(role)}?`);
    if (!text) continue;
    const left = middle + radius + 5;
    const right = left + context.measureText(text).width * 1.1;
    const covers = (box) => Math.abs(box.top - top) < 16 && box.left < right && left < box.right;
    if (taken.some(covers)) continue;
    taken.push({ left, right, top });
    label(context, text, left, top);
  }
}
