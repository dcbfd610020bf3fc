// Predictions and paths as marks on the map.

import { timeOfDay } from "../kit/clock.js";
import { distance, duration } from "../kit/words.js";
import { GREY, INK, shade } from "../kit/palette.js";

export const PATH_COLOUR = "#d55e00";
const METRES_PER_DEGREE = 111_195;
const RIM_POINTS = 48;

/** The line from each fix to its prediction. Errors from `worst_m` up have the last colour. */
export function predictionMarks(rows, worst_m, pick) {
  const fixes = rows.map((row) => [row.from_lon, row.from_lat]);
  const look = ({ time, error_m }, at) => ({
    colour: error_m == null ? GREY : shade(error_m / worst_m),
    words: `${timeOfDay(time, true)}: ${
      error_m == null ? "no fix came when this was due" : `off by ${distance(error_m)}`
    }`,
    onclick: () => pick(at),
  });
  return {
    lines: [
      { path: fixes, colour: GREY, width: 1, opacity: 0.7 },
      ...rows.map((row, at) => ({
        path: [fixes[at], [row.lon, row.lat]],
        width: row.error_m == null ? 1.5 : 2.5,
        ...look(row, at),
      })),
    ],
    points: rows.map((row, at) => ({
      lon: row.from_lon,
      lat: row.from_lat,
      radius: 3,
      ...look(row, at),
    })),
  };
}

export const metresBetween = ([lon, lat], [toLon, toLat]) =>
  METRES_PER_DEGREE * Math.hypot((toLon - lon) * Math.cos((lat * Math.PI) / 180), toLat - lat);

/** The path ahead, with a point at each horizon. `real` are the fixes from its start on. */
export function pathMarks(path, real, horizon_s) {
  const followed = real.map((row) => [row.from_lon, row.from_lat]);
  const [lon, lat] = followed[0];
  const marked = path.filter(({ lead_s }) => Math.round((2 * lead_s) / horizon_s) % 2 === 0);
  const gone = (step) => metresBetween([lon, lat], [step.lon, step.lat]);
  // A later region that reaches back past the start says little, and would cover the map.
  const regions = marked.filter((step, at) => !at || step.major_m <= gone(step));
  const isLabelled = (step) =>
    step === marked.at(-1) || (step === marked[0] && gone(marked.at(-1)) > 2 * gone(step));
  const words = ({ lead_s, major_m }) =>
    `In ${duration(lead_s)}: nine times in ten, within ${distance(major_m)} of here`;
  return {
    lines: [
      ...regions.map((step) => ({
        path: rim(step),
        colour: PATH_COLOUR,
        width: 1.25,
        opacity: 0.6,
      })),
      { path: followed, colour: INK, width: 2.5, dash: true },
      {
        path: [[lon, lat], ...path.map((step) => [step.lon, step.lat])],
        colour: PATH_COLOUR,
        width: 4,
      },
    ],
    points: [
      ...marked.map((step) => ({
        lon: step.lon,
        lat: step.lat,
        colour: PATH_COLOUR,
        words: words(step),
        label: isLabelled(step) ? `+${duration(step.lead_s)}` : null,
      })),
      { lon, lat, radius: 7, colour: INK, hollow: true },
    ],
  };
}

function rim({ lon, lat, major_m, minor_m, bearing_deg }) {
  const radians = Math.PI / 180;
  const [sin, cos] = [Math.sin(bearing_deg * radians), Math.cos(bearing_deg * radians)];
  return Array.from({ length: RIM_POINTS + 1 }, (_, at) => {
    const angle = (2 * Math.PI * at) / RIM_POINTS;
    const [along, across] = [major_m * Math.cos(angle), minor_m * Math.sin(angle)];
    const [east, north] = [along * sin + across * cos, along * cos - across * sin];
    return [
      lon + east / METRES_PER_DEGREE / Math.cos(lat * radians),
      lat + north / METRES_PER_DEGREE,
    ];
  });
}
