// A drive's signals, as charts along one axis.

import { h } from "../kit/dom.js";
import { bisect } from "../kit/charts/strokes.js";
import { lineChart } from "../kit/charts/lines.js";
import { ACCENT, ALERT, INK } from "../kit/palette.js";

const [MOTION_GAP_MS, FIX_GAP_MS] = [3e3, 180e3];
const DEGREES = 180 / Math.PI;
// `levels` are the thresholds of the rules. They also keep noise from filling a calm stretch's chart.
const CHARTS = [
  { title: "Speed", key: "speed_mps", y: { type: "speed", min: 0 }, colour: ACCENT },
  {
    title: "Forward (m/s²), below 0 when braking",
    key: "longitudinal",
    levels: (rules) => [{ y: -rules.braking_mps2 }, { y: rules.accelerating_mps2 }],
  },
  {
    title: "Sideways (m/s²), above 0 to the left",
    key: "lateral",
    levels: (rules) => [{ y: -rules.turning_mps2 }, { y: rules.turning_mps2 }],
  },
  {
    title: "Turning (°/s), above 0 to the left",
    key: "yaw_rate",
    scale: DEGREES,
    levels: () => unseen(-10, 10),
  },
  { title: "Jolts to the phone (m/s²)", key: "jolt", levels: () => unseen(0, 10) },
];

const unseen = (...levels) => levels.map((y) => ({ y, colour: "transparent" }));

/** Gives a function that draws them. A signal that was not recorded has no chart. */
export function signalCharts(element, axis, onPick) {
  const charts = CHARTS.map(({ title, y, ...signal }) => {
    const holder = element.appendChild(h("div"));
    const chart = lineChart(holder, { title, height: 112, x: { type: "time" }, y, axis, onPick });
    return { ...signal, holder, chart };
  });

  return function draw({ motion, path, speeding, thresholds }, events) {
    const spells = speeding.map((spell) => ({ ...spell, colour: ALERT, label: "Speeding" }));
    for (const { key, scale, colour = INK, levels, holder, chart } of charts) {
      const isSpeed = key === "speed_mps";
      const y = scale ? motion[key].map((value) => value && value * scale) : motion[key];
      let series = { x: motion.time, y, colour, gap: MOTION_GAP_MS };
      if (!y.some(Number.isFinite))
        series = isSpeed &&
          path.time.length > 1 && { ...speedAlong(path), colour, gap: FIX_GAP_MS };
      holder.hidden = !series;
      const [intervals, rules] = [isSpeed ? spells : events, levels?.(thresholds)];
      chart.draw(series ? { series: [series], intervals, rules } : {});
    }
  };
}

function speedAlong({ time, lon, lat }) {
  const step = (at) => L.latLng(lat[at], lon[at]).distanceTo([lat[at + 1], lon[at + 1]]);
  const y = time.slice(1).map((end, at) => (1000 * step(at)) / (end - time[at]));
  return { x: time.slice(1), y };
}

/** Where the path was at a time, or null if that is outside it. */
export function positionAt({ time, lon, lat }, moment) {
  if (!(time[0] <= moment && moment <= time.at(-1))) return null;
  const after = Math.min(bisect(time, moment), time.length - 1);
  const before = Math.max(after - 1, 0);
  const share = (moment - time[before]) / (time[after] - time[before]) || 0;
  const east = ((lon[after] - lon[before] + 540) % 360) - 180;
  return { lon: lon[before] + share * east, lat: lat[before] + share * (lat[after] - lat[before]) };
}

/** The time of the path's fix nearest to a point on the map. */
export function timeAt({ time, lon, lat }, point) {
  const away = time.map((_, at) => point.distanceTo([lat[at], lon[at]]));
  return time[away.reduce((best, metres, at) => (metres < away[best] ? at : best), 0)];
}
