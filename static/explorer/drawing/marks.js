// The rows of any output, drawn by its kind. Each function returns one that finds a mark at a point.

import { dateTime } from "../clock.js";
import { ACCENT, ALERT, colouring, INK } from "../colours.js";
import { toRows } from "../server.js";
import { count, destinationName, duration, sentence, subjectName } from "../words.js";
import { toCanvas, toPolyline } from "./frames.js";
import { circle, label, nearestStep, strokeLine } from "./pen.js";

const MOST_RINGS = 40;
const CROWDED = 600;
const TOUCH = matchMedia("(pointer: coarse)").matches ? 8 : 2;

// From the bottom up.
export const PAINTERS = {
  trips: drawLines,
  tracks: null,
  lines: drawLines,
  stays: drawDots,
  points: drawDots,
  destinations: drawRings,
  flags: drawCrosses,
};

/** A layer from the server as rows, each with its place on the canvas and its `size` from 0 to 1. */
export function placeMarks(frame, { name, kind }, { marks, heaviest }) {
  const place = toCanvas(frame);
  const colourOf = colouring();
  return toRows(marks).map((mark) => {
    const [left, top] = place(mark.x, mark.y);
    const { subject, start, time = start, speed_mps: speed } = mark;
    const colour = subject ? colourOf({ subject, time, speed, stopped: kind === "stays" }) : ACCENT;
    const size = mark.weight > 0 ? Math.sqrt(mark.weight / heaviest) : 0.3;
    return { ...mark, left, top, colour, size, pick: `${name}:${mark.key}` };
  });
}

export function describeMark({ name, kind, title }, mark) {
  const { subject, start, time = start, weight, flag, key } = mark;
  if (kind === "destinations")
    return [
      name === "levels" ? "Group of destinations" : destinationName(key),
      `${duration(weight)} in all`,
    ];
  const amount =
    weight != null &&
    (["paths", "flows"].includes(name)
      ? count(weight, "trip")
      : ["stays", "trips"].includes(kind) && duration(weight));
  const heading = flag ? sentence(flag) : ({ stays: "Stop", trips: "Trip" }[kind] ?? title);
  return [
    [heading, amount].filter(Boolean).join(" · "),
    [subject && subjectName(subject), time && dateTime(time)].filter(Boolean).join(" · "),
  ];
}

function within(marks) {
  return (x, y) => {
    const distance = (mark) => Math.hypot(mark.left - x, mark.top - y);
    const hits = marks.filter((mark) => distance(mark) <= mark.radius + TOUCH);
    return hits.reduce((best, mark) => (distance(mark) < distance(best) ? mark : best), hits[0]);
  };
}

function drawDots(context, marks) {
  const [least, most] = marks.length > CROWDED ? [1.75, 5] : [3, 7];
  context.globalAlpha = 0.9;
  for (const mark of marks) {
    mark.radius = least + (most - least) * mark.size;
    circle(context, mark.left, mark.top, mark.radius, {
      fill: mark.colour,
      stroke: "#fff",
      width: least / 3,
    });
  }
  return within(marks);
}

/** Marks that are shown for comparison, round the ones that they are compared with. */
export function drawGhosts(context, marks) {
  context.setLineDash([3, 2]);
  for (const { left, top, size } of marks)
    circle(context, left, top, 6 + 4 * size, { stroke: INK });
}

function drawCrosses(context, marks) {
  for (const [strokeStyle, lineWidth] of [
    ["#fff", 4],
    [ALERT, 1.75],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth, lineCap: "round" });
    for (const mark of marks) {
      const { left, top } = Object.assign(mark, { radius: 5 });
      context.beginPath();
      for (const rise of [-3.5, 3.5]) {
        context.moveTo(left - 3.5, top - rise);
        context.lineTo(left + 3.5, top + rise);
      }
      context.stroke();
    }
  }
  return within(marks);
}

/** The weightiest destinations that do not overlap. Named ones come first. */
function drawRings(context, marks) {
  const [rings, labels] = [[], []];
  for (const mark of marks) {
    mark.radius = 9 + 9 * mark.size;
    const isClear = rings.every(
      (ring) => Math.hypot(ring.left - mark.left, ring.top - mark.top) > ring.radius + mark.radius,
    );
    if (isClear && rings.length < MOST_RINGS) rings.push(mark);
  }
  for (const { left, top, radius } of rings) {
    circle(context, left, top, radius, { stroke: "#fff", width: 4 });
    circle(context, left, top, radius, { stroke: INK, width: 1.5 });
  }
  for (const { name, role, left, top, radius } of rings) {
    const text = name ?? (role && `${sentence(role)}?`);
    if (!text) continue;
    const box = { left: left + radius + 5, top, width: context.measureText(text).width * 1.1 };
    if (
      labels.some(
        (other) =>
          Math.abs(other.top - top) < 16 &&
          other.left < box.left + box.width &&
          box.left < other.left + other.width,
      )
    )
      continue;
    labels.push(box);
    label(context, text, box.left, top);
  }
  // A ring's middle is left to the stops in it.
  const find = within(rings);
  return (x, y, isLastResort) => {
    const ring = find(x, y);
    return ring && (isLastResort || Math.hypot(ring.left - x, ring.top - y) > ring.radius - 4)
      ? ring
      : null;
  };
}

function drawLines(context, marks, frame, vertices, kind) {
  const line = toPolyline(frame, vertices);
  const isTrips = kind === "trips";
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  for (let to = vertices.mark.length, from; to > 0; to = from) {
    const mark = marks[vertices.mark[to - 1]];
    from = vertices.mark.indexOf(vertices.mark[to - 1]);
    context.lineWidth = isTrips ? (marks.length > CROWDED ? 1 : 2.5) : 1 + 7 * mark.size ** 2;
    context.globalAlpha = isTrips ? 0.4 : 0.7;
    strokeLine(context, line, from, to, () => mark.colour);
    if (!isTrips && line.joined[to - 1]) arrow(context, line, from, to);
  }
  return (x, y) => marks[vertices.mark[nearestStep(line, x, y, 3 + TOUCH)]];
}

/** Half an arrowhead past the middle, on the right-hand side, so that the way back has its own. */
function arrow(context, { left, top, joined }, from, to) {
  const at = Math.ceil((from + to - 1) / 2);
  if (!joined[at] || Math.hypot(left[to - 1] - left[from], top[to - 1] - top[from]) < 40) return;
  const size = 4 + context.lineWidth;
  context.save();
  context.translate(0.35 * left[at - 1] + 0.65 * left[at], 0.35 * top[at - 1] + 0.65 * top[at]);
  context.rotate(Math.atan2(top[at] - top[at - 1], left[at] - left[at - 1]));
  context.fillStyle = context.strokeStyle;
  context.fill(new Path2D(`M${size} 0 L${-size} ${size} V0 Z`));
  context.restore();
}
