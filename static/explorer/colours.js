// What colour stands for.

import { distinct, DISTINCT, GREY, MUTED, shading } from "../kit/palette.js";
import { activityColour, hasActivities, knowsActivities, UNKNOWN } from "./activities.js";
import { date, dateTime, DAY } from "../kit/clock.js";
import { constants, state } from "./state.js";
import { occurring, swatchesOf, TRAVEL } from "./travel.js";
import { speed } from "../kit/words.js";

export * from "../kit/palette.js";

const [MOVING, STOPPED, CROWD] = ["#0072b2", "#d55e00", "#d55e00"];
export const FEW_SUBJECTS = 30;

/** Each subject has a colour, and gives it up only to differ from one that was ticked earlier. */
export function subjectColour(id) {
  const own = (each) => distinct(state.project.subjects.get(each)?.index ?? 0);
  const taken = new Set();
  for (const chosen of state.subjects) {
    const colour = [own(chosen), ...DISTINCT].find((each) => !taken.has(each)) ?? own(chosen);
    if (chosen === id) return colour;
    taken.add(colour);
  }
  return state.project.subjects.size <= FEW_SUBJECTS ? own(id) : CROWD;
}

/** Whether the results have what a way of colouring needs. */
export function canColourBy(by) {
  if (by === "activity") return hasActivities();
  return by in TRAVEL ? occurring(by).length > 0 : true;
}

/** What colour stands for. Until someone chooses, that is the most telling label that is known. */
export function colourBy() {
  if (state.colour && canColourBy(state.colour)) return state.colour;
  if (state.stage === "before") return "subject";
  const isKnown = (kind) => occurring(kind).some((value) => value !== UNKNOWN);
  return knowsActivities() ? "activity" : (["role", "mode"].find(isKnown) ?? "subject");
}

/** The output that is drawn in place of trips, if colour stands for a mode or a role. */
export const movesOutput = () => TRAVEL[colourBy()]?.output;

/** The output whose rows stand for stops. A stop can have several activities. */
export const stopsOutput = () => (colourBy() === "activity" ? "activities" : "stays");

/** The ends of the ramp, where colour stands for a quantity. */
export function domain() {
  const { colour, extent } = state;
  if (!extent) return null;
  if (colour === "time") return { by: colour, low: extent.start, high: extent.end };
  return colour === "speed" ? { by: colour, low: 0, high: Math.max(extent.brisk_mps, 0.01) } : null;
}

/** A function from any of `{ subject, time, speed, label, activity, stopped }` to a colour. */
export function colouring() {
  const ramp = domain();
  if (ramp) {
    const shade = shading(constants.ramps[ramp.by]);
    return ({ [ramp.by]: value }) =>
      value == null ? MUTED : shade((value - ramp.low) / (ramp.high - ramp.low));
  }
  if (state.colour === "stopped") return ({ stopped }) => (stopped ? STOPPED : MOVING);
  if (state.colour === "label") return ({ label }) => (label >= 0 ? distinct(label) : GREY);
  if (colourBy() === "activity")
    return ({ activity }) => (activity ? activityColour(activity) : GREY);
  if (movesOutput()) return ({ stopped }) => (stopped ? MUTED : GREY);
  const known = new Map();
  return ({ subject }) =>
    known.get(subject) ?? known.set(subject, subjectColour(subject)).get(subject);
}

/** Either `{ ramp, ends }` or `{ swatches }`. The list of subjects is its own legend. */
export function legend() {
  const ramp = domain();
  if (ramp?.by === "speed")
    return { ramp: constants.ramps.speed, ends: ["0", `${speed(ramp.high)} or more`] };
  if (ramp)
    return {
      ramp: constants.ramps.time,
      ends: [ramp.low, ramp.high].map((time) =>
        ramp.high - ramp.low > 3 * DAY ? date(time) : dateTime(time),
      ),
    };
  if (state.colour === "stopped")
    return {
      swatches: [
        ["Stopped", STOPPED],
        ["Moving", MOVING],
      ],
    };
  if (colourBy() === "activity")
    return { swatches: state.project.run.activities.map((each) => [each, activityColour(each)]) };
  if (movesOutput()) return { swatches: swatchesOf(colourBy()) };
  if (state.colour !== "label") return { swatches: [] };
  return {
    swatches: [
      ...(state.labels ?? []).map((label, index) => [label, distinct(index)]),
      ["No label", GREY],
    ],
  };
}
