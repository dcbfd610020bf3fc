// The one thing that is picked, which the map, the timeline and the table all show.

import { movesOutput, stopsOutput } from "./colours.js";
import { report } from "../kit/notices.js";
import { get, toRows } from "./server.js";
import { busy, set, state, watch } from "./state.js";

/** A fix belongs to no output, so its pick holds all there is to know about it. */
export const FIX = "fix";

export function parse(pick) {
  const [, name, key] = /^([^:]*):?(.*)$/s.exec(pick ?? "");
  return { name, key };
}

/** With `reveal`, the map moves to it. While destinations are being merged, one joins them. */
export function choose(pick, { reveal = false } = {}) {
  const { name, key } = parse(pick);
  if (!state.merging) set({ pick, reveal, form: pick ? null : state.form });
  else if (name === "destinations") set({ merging: [...new Set([...state.merging, +key])] });
}

/** Picks the leg, stop or trip that fills most of a subject's time from `start` to `end`. */
export function chooseMoment(subject, start, end) {
  const range = { start: Math.floor(start), end: Math.floor(end) + 1 };
  const asking = get("moment/", { subject, ...range, stops: stopsOutput(), moves: movesOutput() });
  return busy(asking.then(({ pick }) => choose(pick, { reveal: true }), report));
}

export const pickOfFix = ({ subject, time, x, y, speed }) =>
  `${FIX}:${[subject, time, x, y, speed].join("_")}`;

/** Keeps `picked` as the `{ name, row, vertices, related }` that `pick` names. */
export function trackSelection() {
  watch(["pick", "project"], async (signal) => {
    const { name, key } = parse(state.pick);
    if (name === FIX) {
      const [subject, ...numbers] = key.split("_");
      const [time, _x, _y, speed] = numbers.map(Number);
      const isWhole =
        state.project.subjects.has(subject) && [time, _x, _y, speed].every(Number.isFinite);
      return set({ picked: isWhole ? { name, row: { subject, time, _x, _y, speed } } : null });
    }
    if (!key || !state.project.run?.outputs[name]) return set({ picked: null });
    const { row, ...rest } = await get(`tables/${name}/row/`, { key }, signal);
    set(row ? { picked: { name, row: toRows(row)[0], ...rest } } : { picked: null, pick: null });
  });
}
