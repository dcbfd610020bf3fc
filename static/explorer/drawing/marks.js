// The rows of any output, drawn by its kind.

import { dateTime } from "../../kit/clock.js";
import { ACCENT, colourBy, colouring, subjectColour } from "../colours.js";
import { toRows } from "../server.js";
import { state } from "../state.js";
import { kindOf, TRAVEL } from "../travel.js";
import { count, destinationName, duration, percent, sentence, subjectName } from "../../kit/words.js";
import { toCanvas } from "./frames.js";
import { drawLines } from "./lines.js";
import { drawCrosses, drawDots, drawEvents, drawGhosts, drawRings } from "./points.js";

const PAINTERS = {
  trips: drawLines,
  lines: drawLines,
  stays: drawDots,
  points: drawDots,
  destinations: drawRings,
  flags: drawCrosses,
  events: drawEvents,
};

/** Returns a function that finds the mark at a point, with its `pick` and some `words` about it. */
export function drawMarks(context, frame, layer) {
  const painter = layer.isGhost
    ? drawGhosts
    : PAINTERS[layer.name === "events" ? "events" : layer.kind];
  const find = painter(context, placed(frame, layer), frame, layer);
  return (...where) => {
    const mark = find?.(...where);
    return (
      mark && { pick: `${layer.output ?? layer.name}:${mark.key}`, words: describe(layer, mark) }
    );
  };
}

/** Each mark with its place on the canvas, its colour, and its `size` from 0 to 1. */
function placed(frame, { name, output = name, kind, data: { marks, heaviest } }) {
  const place = toCanvas(frame);
  // A preview's stops have no activities yet, and grey would say that they are unknown.
  const isUnlabelled = colourBy() === "activity" && output === "stays";
  const colourOf = isUnlabelled ? ({ subject }) => subjectColour(subject) : colouring();
  const travel = kindOf(output);
  return toRows(marks).map((mark) => {
    const { subject, start, time = start, speed_mps: speed } = mark;
    [mark.left, mark.top] = place(mark.x, mark.y);
    const label = state.labels.indexOf(mark.label);
    const activity = output === "activities" ? mark.label : null;
    const values = { subject, time, speed, label, activity, stopped: kind === "stays" };
    mark.colour = subject || (state.colour === "label" && label >= 0) ? colourOf(values) : ACCENT;
    if (travel) mark.colour = TRAVEL[travel].colourOf((mark.value = mark[travel] ?? mark.label));
    mark.size = mark.weight > 0 ? Math.sqrt(mark.weight / heaviest) : 0.3;
    return mark;
  });
}

function describe(
  { name, kind, title },
  { subject, start, time = start, weight, flag, key, label, value, confidence },
) {
  const joined = (...parts) => parts.filter(Boolean).join(" · ");
  const whose = joined(subject && subjectName(subject), time && dateTime(time));
  if (name === "levels") return ["Group of destinations", `${duration(weight)} in all`];
  if (name === "destinations") return [destinationName(key), `${duration(weight)} in all`];
  if (name === "paths" || name === "flows") return [count(weight, "trip")];
  if (name === "flags") return [sentence(flag), whose];
  if (value)
    return [
      joined(sentence(value), confidence && percent(confidence), weight && duration(weight)),
      whose,
    ];
  const noun = { stays: "Stop", trips: "Trip" }[kind];
  return [
    noun ? joined(label ? sentence(label) : noun, duration(weight)) : joined(title, label),
    whose,
  ];
}
