// The activities of the run on show, and their colours, which are those of the POI page.

import { activityColour as colourOfPois, activitiesInUse, inUse } from "../pois/categories.js";
import { toRows } from "./server.js";
import { state } from "./state.js";

export const UNKNOWN = "unknown";
const IGNORE = "ignore";
const PALE = "#a9b4b9";
// For activities that no POI stands for. None of these is on the POI page's palette.
const SPARE = ["#e69f00", "#661100", "#ee3377", "#44aa99", "#d55e00", "#6f4c9b", "#56b4e9"];

const spares = new Map();
let ofPois = { project: null };

export const hasActivities = () => Boolean(state.project.run?.outputs.activities);
export const knownActivities = () =>
  (state.project.run?.activities ?? []).filter((each) => each !== UNKNOWN);
export const knowsActivities = () => knownActivities().length > 0;

/** Pairs of an activity and its categories, with the most POIs first. */
export function poisByActivity() {
  const groups = Map.groupBy(state.project.pois ? inUse() : [], ({ activity }) => activity);
  return [...groups]
    .filter(([activity]) => activity !== IGNORE)
    .map(([activity, rows]) => [activity, rows.map(({ category }) => category)]);
}

export function activityColour(activity) {
  if (activity === UNKNOWN) return PALE;
  const { project } = state;
  if (ofPois.project !== project) {
    ofPois = { project, activities: new Set(activitiesInUse()) };
    // In order of name, so that everyone sees the same colours.
    for (const each of knownActivities().sort()) activityColour(each);
  }
  if (ofPois.activities.has(activity)) return colourOfPois(activity);
  if (!spares.has(activity)) spares.set(activity, SPARE[spares.size % SPARE.length]);
  return spares.get(activity);
}

/**
 * If the selection is a stop with activities: all its `parts`, the `part` to speak of, the `centre`
 * from which POIs were measured, their `scores` and the `evidence`.
 */
export function workingsOf(picked) {
  const { name, row, related } = picked ?? {};
  const parts = toRows(related?.parts);
  if (!parts.length) return null;
  const longest = parts.reduce((best, each) => (each.duration_s > best.duration_s ? each : best));
  return {
    parts,
    part: name === "activities" ? row : longest,
    // A brief visit belongs to no stop.
    centre: toRows(related.stays)[0] ?? row,
    scores: toRows(related.scores),
    evidence: toRows(related.evidence),
  };
}
