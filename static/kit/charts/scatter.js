// Points in two dimensions. Groups differ in shape as well as in colour.

import { circle } from "../pen.js";
import { distinct, HIGHLIGHT, INK } from "../palette.js";
import { BRUSH, Plot } from "./plot.js";
import { domainOf, extentOf, wordsFor } from "./scales.js";

const KEYS =
  "Arrow keys go from point to point. Enter picks one, and Space adds it to the selection.";
const SHAPES = [
  "M-4 0 a4 4 0 1 0 8 0 a4 4 0 1 0 -8 0",
  "M0 -5 L5 4 H-5 Z",
  "M-3.5 -3.5 h7 v7 h-7 Z",
  "M0 -5 L5 0 L0 5 L-5 0 Z",
  "M0 5 L5 -4 H-5 Z",
].map((path) => new Path2D(path));
const [REACH, CROWDED] = [12, 1_500];

/** Gives `{ draw, highlight }`. With `onBrush`, dragging selects points. */
export function scatterChart(element, { onPick, onBrush, ...options } = {}) {
  const plot = new Plot(element, { height: 280, ...options }, KEYS, repaint);
  let [points, looks, selected] = [[], new Map(), new Set()];
  let [isLit, pointed, brush] = [() => false, null, null];
  const placeOf = ({ x, y }) => [plot.toLeft(x), plot.toTop(y)];

  function draw({ points: given, groups = {} }) {
    points = given
      .filter(({ x, y }) => Number.isFinite(x) && Number.isFinite(y))
      .sort((one, other) => one.x - other.x);
    const present = new Set(points.map(({ group }) => group));
    const look = (name, at) => [
      name,
      { colour: groups[name] ?? distinct(at), shape: SHAPES[at % SHAPES.length] },
    ];
    looks = new Map([...new Set([...Object.keys(groups), ...present])].map(look));
    const named = [...looks].filter(([name]) => name && present.has(name));
    plot.showLegend(named.map(([name, each]) => [name, (context) => stamp(context, each)]));
    [pointed, selected] = [null, new Set()];
    repaint();
  }

  function repaint() {
    const [across, up] = ["x", "y"].map((name) => {
      const extent = extentOf([points.map((point) => point[name])]);
      return extent && domainOf(plot[name], extent, 0.05);
    });
    const context = plot.begin(across, up);
    const size = points.length > CROWDED ? 0.55 : 1;
    for (const point of context ? points : []) {
      context.save();
      context.transform(size, 0, 0, size, ...placeOf(point));
      context.globalAlpha = selected.size && !selected.has(point) ? 0.2 : 0.85;
      stamp(context, looks.get(point.group));
      context.restore();
    }
    annotate();
  }

  function annotate() {
    const context = plot.overlay();
    if (!context) return plot.say();
    if (brush) Object.assign(context, { fillStyle: BRUSH }).fillRect(...brush);
    for (const point of points.filter(isLit)) {
      circle(context, ...placeOf(point), 8, { stroke: INK, width: 4.5 });
      circle(context, ...placeOf(point), 8, { stroke: HIGHLIGHT, width: 2.5 });
    }
    if (!pointed) return plot.say();
    circle(context, ...placeOf(pointed), 8, { stroke: INK, width: 1.5 });
    const words = pointed.words ?? `${wordsFor(plot.x, pointed.x)}, ${wordsFor(plot.y, pointed.y)}`;
    plot.say([pointed.group, words].flat().filter(Boolean), ...placeOf(pointed));
  }

  function pointTo(point) {
    if (point !== pointed) annotate((pointed = point));
  }

  function nearest([left, top]) {
    let [found, reach] = [null, REACH];
    for (const point of points) {
      const distance = Math.hypot(plot.toLeft(point.x) - left, plot.toTop(point.y) - top);
      if (distance < reach) [found, reach] = [point, distance];
    }
    return found;
  }

  function select(some) {
    if (!onBrush || !(some.length || selected.size)) return annotate();
    selected = new Set(some);
    repaint();
    onBrush(some);
  }

  function drag(from, to, hasEnded) {
    const corner = from.map((value, at) => Math.min(value, to[at]));
    const size = from.map((value, at) => Math.abs(value - to[at]));
    brush = hasEnded || !onBrush ? null : [...corner, ...size];
    const isInside = (point) =>
      placeOf(point).every((value, at) => value >= corner[at] && value <= corner[at] + size[at]);
    if (hasEnded) select(points.filter(isInside));
    else annotate();
  }

  function step(direction, name) {
    const order = points.toSorted((one, other) => direction * (one[name] - other[name]));
    pointTo(order[order.indexOf(pointed) + 1] ?? pointed);
  }

  function toggle() {
    const others = [...selected].filter((point) => point !== pointed);
    if (pointed) select(selected.has(pointed) ? others : [...others, pointed]);
  }

  const pick = (point) => (point ? onPick?.(point) : select([]));
  plot.onPointer({
    move: (place) => pointTo(nearest(place)),
    leave: () => pointTo(null),
    click: (place) => pick(nearest(place)),
    drag,
  });
  plot.onKeys({
    ArrowLeft: () => step(-1, "x"),
    ArrowRight: () => step(1, "x"),
    ArrowDown: () => step(-1, "y"),
    ArrowUp: () => step(1, "y"),
    Enter: () => pick(pointed),
    " ": toggle,
    Escape: () => select([]),
  });
  return { draw, highlight: (test) => annotate((isLit = test ?? (() => false))) };
}

function stamp(context, { colour, shape }) {
  Object.assign(context, { fillStyle: colour, strokeStyle: "#fff", lineWidth: 1 });
  context.stroke(shape);
  context.fill(shape);
}
