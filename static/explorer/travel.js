// Modes, roles and driving events in the run on show.

import { eventColour, EVENTS, modeColour, MODES, roleColour, ROLES } from "../kit/travel.js";
import { UNKNOWN } from "./activities.js";
import { state } from "./state.js";

/** By kind of label, which is also the name of the column that holds it. */
export const TRAVEL = {
  mode: { output: "legs", values: Object.keys(MODES), colourOf: modeColour },
  role: { output: "roles", values: Object.keys(ROLES), colourOf: roleColour },
  event: { output: "events", values: Object.keys(EVENTS), colourOf: eventColour },
};

export const kindOf = (name) => Object.keys(TRAVEL).find((kind) => TRAVEL[kind].output === name);

/** The values that occur, in their usual order, with "unknown" last. */
export function occurring(kind) {
  const { output, values } = TRAVEL[kind];
  const present = state.project.run?.travel[output] ?? [];
  return [...values, UNKNOWN].filter((value) => present.includes(value));
}

export function swatchesOf(kind) {
  return occurring(kind).map((value) => [value.replace("_", " "), TRAVEL[kind].colourOf(value)]);
}
