// The timeline: fixes over all time, to brush a range in, and a lane of stops for each subject.

import { activityColour } from "../activities.js";
import { ticks } from "../../kit/clock.js";
import { ACCENT, colourBy, GREY, LINE, movesOutput, MUTED, subjectColour } from "../colours.js";
import { byId, fill, h, sharpContext } from "../../kit/dom.js";
import { chooseMoment } from "../selection.js";
import { get, version } from "../server.js";
import { set, state, watch } from "../state.js";
import { occurring, TRAVEL } from "../travel.js";
import { number, subjectName } from "../../kit/words.js";
import { mountBrush, place } from "./brush.js";
import { setRange, shownRange } from "./range.js";

const LANE = 22;
const MOST_LANES = 40;
const BAR = 3;

const isShown = () =>
  state.tab === "timeline" && state.surveyed && state.whole && state.timelineWidth > 0;

export function mountTimeline() {
  const [strip, lanes] = [byId("strip"), byId("lanes")];
  let subjects = [];
  let stripKey;
  new ResizeObserver(() => set({ timelineWidth: Math.min(strip.clientWidth, 4000) })).observe(
    strip,
  );
  mountBrush(strip, () => state.whole, { click: () => setRange() });
  mountBrush(lanes, shownRange, {
    click(time, top, slack) {
      const subject = subjects[Math.floor(top / LANE)];
      if (state.at != null) set({ at: Math.round(time) });
      else if (subject) chooseMoment(subject, time - slack, time + slack);
    },
  });

  watch(["surveyed", "tab", "timelineWidth"], async (signal) => {
    if (!isShown()) return;
    const [[start, end], width] = [state.whole, state.timelineWidth];
    // Brushing changes nothing here.
    const key = [version(), state.subjects, start, end, width].join();
    if (key === stripKey) return;
    const { fixes } = await get("activity/", { start, end, bins: Math.ceil(width / BAR) }, signal);
    stripKey = key;
    drawActivity(
      sharpContext(strip.firstElementChild, width, strip.clientHeight),
      fixes,
      width,
      strip.clientHeight,
    );
  });

  watch(["picked"], () => set({ laneOfPick: state.picked?.row.subject }));

  watch(["surveyed", "tab", "timelineWidth", "laneOfPick", "colour", "stage"], async (signal) => {
    if (!isShown()) return;
    const [[start, end], width] = [shownRange(), state.timelineWidth];
    const everyone = state.subjects.length ? state.subjects : activeBetween(start, end);
    const wanted = everyone.slice(0, MOST_LANES);
    if (everyone.indexOf(state.laneOfPick) >= MOST_LANES) wanted.unshift(state.laneOfPick);
    const ask = (path) =>
      wanted.length && end > start
        ? get(path, { subject: wanted, start, end, bins: width }, signal)
        : {};
    const labelled = movesOutput() ?? (colourBy() === "activity" && "activities");
    const [found, labels] = await Promise.all([
      ask("lanes/"),
      labelled && ask(`lanes/${labelled}/`),
    ]);
    const hasAny = (id) => found[id]?.trim() || labels[id];
    subjects = wanted.filter((id) => hasAny(id) || state.subjects.length);
    const marks = ticks(start, end, width / 90).map(([time, words]) => [
      ((time - start) / (end - start)) * width,
      words,
    ]);
    drawAxis(sharpContext(byId("axis"), width, 20), marks, width);
    drawLanes(
      sharpContext(lanes.firstElementChild, width, Math.max(subjects.length * LANE, 1)),
      subjects,
      found,
      labels,
      marks,
    );
    fill(
      byId("lane-names"),
      subjects.map((id) => h("div.name", null, subjectName(id))),
    );
    const hidden = everyone.length - wanted.length;
    byId("lane-note").textContent =
      hidden > 0
        ? `Tick subjects to see the other ${number(hidden)}.`
        : subjects.length
          ? ""
          : "Nobody has fixes or legs in this range.";
    set({ lanes: subjects });
  });

  watch(["whole", "start", "end", "at", "picked", "lanes"], () => {
    if (!state.whole) return;
    const { start, end, at, picked } = state;
    const { subject, time, start: from = time, end: to = time } = picked?.row ?? {};
    const lane = subjects.indexOf(subject);
    place(byId("chosen-range"), state.whole, start, end);
    place(byId("playhead"), shownRange(), at, at);
    place(byId("picked-range"), shownRange(), lane < 0 ? null : from, to);
    byId("picked-range").style.top = `${lane * LANE}px`;
  });

  watch(
    ["picked", "lanes"],
    () => byId("picked-range").hidden || byId("picked-range").scrollIntoView({ block: "nearest" }),
  );
}

function activeBetween(start, end) {
  return [...state.project.subjects.values()]
    .filter(({ first, last }) => first < end && last >= start)
    .map(({ id }) => id);
}

function drawActivity(context, counts, width, height) {
  const most = Math.max(...counts);
  const step = width / counts.length;
  context.fillStyle = state.subjects.length === 1 ? subjectColour(state.subjects[0]) : ACCENT;
  context.globalAlpha = 0.45;
  counts.forEach(
    (count, bin) =>
      count &&
      context.fillRect(bin * step, height, step - 0.5, -Math.max((count / most) * (height - 3), 2)),
  );
}

function drawAxis(context, marks, width) {
  Object.assign(context, { fillStyle: MUTED, textBaseline: "middle" });
  for (const [left, words] of marks)
    if (left + context.measureText(words).width + 4 < width) context.fillText(words, left + 4, 11);
  context.fillStyle = LINE;
  for (const [left] of marks) context.fillRect(Math.round(left), 4, 1, 16);
}

/** A lane has a character for each pixel: a space if nothing is known, else the ninths spent stopped. */
function drawLanes(context, subjects, lanes, labels, marks) {
  context.fillStyle = LINE;
  for (const [left] of marks) context.fillRect(Math.round(left), 0, 1, subjects.length * LANE);
  const moves = movesOutput();
  subjects.forEach((subject, lane) => {
    const middle = (lane + 0.5) * LANE;
    context.fillStyle = GREY;
    for (const { index, 0: run } of (lanes[subject] ?? "").matchAll(/\d+/g))
      context.fillRect(index, middle - 1, run.length, 2);
    if (labels && !moves) return drawStacks(context, labels[subject] ?? {}, middle + 6);
    // Beside legs, stops are only a backdrop.
    const half = moves ? 2 : 6;
    context.fillStyle = moves ? MUTED : subjectColour(subject);
    for (const { index, 0: run, 1: ninths } of (lanes[subject] ?? "").matchAll(/([1-9])\1*/g)) {
      context.globalAlpha = 0.1 + ninths / 10;
      context.fillRect(index, middle - half, run.length, 2 * half);
    }
    context.globalAlpha = 1;
    if (moves) drawStacks(context, labels[subject] ?? {}, middle + 6);
  });
}

/** Where a pixel holds several labels, they share its height. */
function drawStacks(context, labels, bottom) {
  const by = colourBy();
  const [order, colourOf] =
    by in TRAVEL
      ? [occurring(by), TRAVEL[by].colourOf]
      : [state.project.run.activities, activityColour];
  const [totals, stacked] = [[], []];
  for (const { bin, share } of Object.values(labels))
    bin.forEach((left, at) => (totals[left] = (totals[left] ?? 0) + share[at]));
  for (const label of order) {
    const { bin = [], share } = Object.hasOwn(labels, label) ? labels[label] : {};
    context.fillStyle = colourOf(label);
    bin.forEach((left, at) => {
      const [below, height] = [stacked[left] ?? 0, (12 * share[at]) / totals[left]];
      context.globalAlpha = by in TRAVEL ? 1 : Math.min(0.6 + totals[left] / 2, 1);
      context.fillRect(left, bottom - below, 1, -height);
      stacked[left] = below + height;
    });
  }
  context.globalAlpha = 1;
}
