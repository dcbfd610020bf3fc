// Lines with bands and marked intervals, along an axis that several charts can share.

import { button, fill } from "../dom.js";
import { circle, label as writeLabel } from "../pen.js";
import { distinct, GREY, INK, MUTED } from "../palette.js";
import { sharedAxis } from "./axis.js";
import { BRUSH, Plot } from "./plot.js";
import { domainOf, extentOf, wordsFor } from "./scales.js";
import { bisect, drawBand, drawLine, inRange, setPen } from "./strokes.js";

const KEYS = "Arrow keys move the cursor, and select with Shift. Enter picks. Plus and minus zoom.";
const KEY_STEPS = 100; // across the chart
const REACH = 4; // pixels by which the pointer may miss an interval

/** Gives `{ draw, axis }`. */
export function lineChart(element, { axis = sharedAxis(), onPick, ...options } = {}) {
  const plot = new Plot(element, { height: 180, ...options }, KEYS, repaint);
  const chart = { extent: null, repaint, annotate };
  let [series, intervals, rules] = [[], [], []];
  let [isActive, anchor] = [false, null];
  axis.charts.push(chart);

  const range = () => [plot.toLeft.low, plot.toLeft.high];
  const zoomIn = () => axis.change({ range: axis.brush ?? scaled(0.5), brush: null });
  const showAll = () => axis.change({ range: null });
  const tools = [button(".link", "Zoom in", zoomIn), button(".link", "Show all", showAll)];
  fill(plot.tools, tools);

  function draw(given) {
    ({ intervals = [], rules = [] } = given);
    series = (given.series ?? []).map((each, at) => ({
      ...each,
      colour: each.colour ?? distinct(at),
    }));
    chart.extent = extentOf([
      ...series.map(({ x }) => [x[0], x[x.length - 1]]),
      series.some(({ x }) => x.length) ? [] : intervals.flatMap(({ start, end }) => [start, end]),
    ]);
    const named = series.length > 1 ? series.filter(({ name }) => name) : [];
    plot.showLegend(named.map((each) => [each.name, (context) => drawKey(context, each)]));
    const whole = axis.whole();
    const isInSight = axis.range && whole && axis.range[0] < whole[1] && whole[0] < axis.range[1];
    axis.set({ range: isInSight ? axis.range : null });
  }

  function repaint() {
    const across = chart.extent && (axis.range ?? domainOf(plot.x, axis.whole(), 0));
    const seen = (each) =>
      [each.y, each.low, each.high].map((values) => values?.slice(...inRange(each, across)) ?? []);
    const levels =
      across && (extentOf([...series.flatMap(seen), rules.map(({ y }) => y)]) ?? [0, 1]);
    const context = plot.begin(across, levels && domainOf(plot.y, levels, 0.06));
    if (context) {
      for (const each of intervals) drawInterval(context, plot, each);
      for (const each of series) if (each.low) drawBand(context, each, plot);
      for (const each of series) if (each.y) drawLine(context, each, plot);
      for (const each of rules) drawRule(context, plot, each);
    }
    annotate();
  }

  function intervalAt(x) {
    const slack = plot.toLeft.invert(REACH) - plot.toLeft.invert(0);
    const within = (by) => intervals.findLast(({ start, end }) => start - by <= x && x <= end + by);
    return within(0) ?? within(slack);
  }

  function annotate() {
    const [context, { cursor, brush }] = [plot.overlay(), axis];
    tools[0].hidden = !brush;
    tools[1].hidden = !axis.range;
    if (!context) return plot.say();
    const { toLeft, toTop, box } = plot;
    const shadeOver = (fillStyle, left, width) =>
      Object.assign(context, { fillStyle }).fillRect(left, box.top, width, box.bottom - box.top);
    if (brush) shadeOver(BRUSH, toLeft(brush[0]), toLeft(brush[1]) - toLeft(brush[0]));
    if (cursor == null) return plot.say();
    shadeOver(INK, Math.round(toLeft(cursor)), 1);
    const readings = series.flatMap((each) => readingAt(each, cursor));
    for (const { x, y, colour } of readings)
      circle(context, toLeft(x), toTop(y), 3.5, { fill: colour, stroke: "#fff" });
    const value = ({ name, y }) => [name, wordsFor(plot.y, y)].filter(Boolean).join(": ");
    const words = [
      wordsFor(plot.x, readings[0]?.x ?? cursor),
      ...readings.map(value),
      intervalAt(cursor)?.label,
    ];
    plot.say(isActive ? words.filter(Boolean) : [], toLeft(cursor), box.top);
  }

  function scaled(factor) {
    const [[low, high], whole] = [range(), axis.whole()];
    const middle = axis.cursor ?? (low + high) / 2;
    const [from, to] = [low, high].map((end) => middle + (end - middle) * factor);
    return to - from >= whole[1] - whole[0]
      ? null
      : [Math.max(from, whole[0]), Math.min(to, whole[1])];
  }

  function moveTo(x, { shiftKey } = {}) {
    isActive = true;
    anchor = shiftKey ? (anchor ?? axis.cursor ?? x) : null;
    axis.change({ cursor: x, ...(shiftKey && { brush: ordered(anchor, x) }) });
  }

  /** To the next value, or a hundredth of the way across if that is farther. */
  function step(direction, event) {
    const [low, high] = range();
    if (axis.cursor == null) return moveTo(direction > 0 ? low : high, event);
    const [least, xs] = [axis.cursor + (direction * (high - low)) / KEY_STEPS, series[0]?.x ?? []];
    const next = xs[bisect(xs, least) - (direction < 0)] ?? least;
    moveTo(Math.max(low, Math.min(next, high)), event);
  }

  function pick(x) {
    if (axis.brush) axis.change({ brush: null });
    if (x != null) onPick?.(x, intervalAt(x));
  }

  plot.onPointer({
    move: ([left]) => moveTo(plot.toLeft.invert(left)),
    click: ([left]) => pick(plot.toLeft.invert(left)),
    leave() {
      if (!isActive) return;
      isActive = false;
      axis.change({ cursor: null });
    },
    drag([from], [to], hasEnded) {
      const brush = ordered(plot.toLeft.invert(from), plot.toLeft.invert(to));
      axis[hasEnded ? "change" : "set"]({ brush });
    },
  });
  plot.onKeys({
    ArrowLeft: (event) => step(-1, event),
    ArrowRight: (event) => step(1, event),
    Home: (event) => moveTo(range()[0], event),
    End: (event) => moveTo(range()[1], event),
    Enter: () => pick(axis.cursor),
    Escape: () => axis.change({ brush: null }),
    "+": zoomIn,
    "=": zoomIn,
    "-": () => axis.change({ range: scaled(2) }),
  });
  annotate();
  return { draw, axis };
}

const ordered = (one, other) =>
  one === other ? null : [Math.min(one, other), Math.max(one, other)];

/** The series' value nearest to the cursor, in a list that is empty if it has none there. */
function readingAt({ x, y, name, colour, gap = Infinity }, cursor) {
  const after = Math.min(bisect(x, cursor), x.length - 1);
  const at = cursor - x[after - 1] < x[after] - cursor ? after - 1 : after;
  const isKnown = Number.isFinite(y?.[at]) && Math.abs(x[at] - cursor) <= gap;
  return isKnown ? [{ x: x[at], y: y[at], name, colour }] : [];
}

function drawKey(context, series) {
  if (series.low)
    Object.assign(context, { fillStyle: series.colour, globalAlpha: 0.18 }).fillRect(
      -10,
      -6,
      20,
      12,
    );
  Object.assign(setPen(context, series), { lineWidth: 2.5, globalAlpha: 1 });
  if (series.y) context.stroke(new Path2D("M-10 0 H10"));
}

function drawInterval(context, { toLeft, box }, { start, end, colour = GREY, label, isCurrent }) {
  const [left, width] = [toLeft(start), Math.max(toLeft(end) - toLeft(start), 2)];
  if (left > box.right || left + width < box.left) return;
  const area = [left, box.top, width, box.bottom - box.top];
  Object.assign(context, { fillStyle: colour, globalAlpha: 0.16 }).fillRect(...area);
  Object.assign(context, { globalAlpha: 1 }).fillRect(left, box.top - 4, width, 4);
  if (isCurrent) Object.assign(context, { strokeStyle: INK, lineWidth: 1.5 }).strokeRect(...area);
  if (label && context.measureText(label).width + 6 < width)
    Object.assign(context, { fillStyle: INK }).fillText(
      label,
      Math.max(left, box.left) + 3,
      box.top + 9,
    );
}

function drawRule(context, { toLeft, toTop, box }, { x, y, label, colour = MUTED }) {
  const [left, top] = y == null ? [toLeft(x), box.top] : [box.left, toTop(y)];
  setPen(context, { colour, dash: true }).lineWidth = 1;
  context.stroke(new Path2D(`M${left} ${top} ${y == null ? `V${box.bottom}` : `H${box.right}`}`));
  context.setLineDash([]);
  if (label) writeLabel(context, label, left + 5, top < box.top + 16 ? top + 9 : top - 8);
}
