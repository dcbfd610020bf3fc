// Draws what a subject did against what was expected of it.

import { timeOfDay } from "../kit/clock.js";
import { distance, duration } from "../kit/words.js";
import { ALERT, DISTINCT, GREY, INK } from "../kit/palette.js";

const [EXPECTED, USUAL] = [DISTINCT[0], "#a9c3c9"];
const position = ({ lon, lat }) => [lon, lat];
const clock = (time) => timeOfDay(Date.parse(time));

export function evidenceMap(map) {
  const [roads, movement] = [map.layer(), map.layer()];

  return function draw(alert, { actual = [], ahead = [], expected = [], usual_roads = [] } = {}) {
    roads.draw({});
    movement.draw({});
    if (!alert) return map.legend(null);
    const from = actual.findIndex((fix) => Date.parse(fix.time) >= Date.parse(alert.start));
    const first = from < 0 ? actual.length : from;
    const last = actual.findLastIndex((fix) => Date.parse(fix.time) <= Date.parse(alert.end));
    const [before, after] = [actual.slice(0, first), actual.slice(Math.max(last, 0))];
    const during = actual.slice(Math.max(first - 1, 0), last + 1);
    const colourAt = (at) => (at < first ? INK : at > last ? GREY : ALERT);
    const origin = actual.find((fix) => fix.time === ahead[0]?.time);
    const guess = (row) => ({ lon: row.expected_lon, lat: row.expected_lat });

    roads.draw({
      circles: usual_roads.map((cell) => ({ ...cell, radius_m: 55, colour: USUAL, opacity: 0.5 })),
    });
    movement.draw({
      circles: ahead.slice(-1).map((step) => ({
        ...step,
        radius_m: step.major_m,
        colour: EXPECTED,
        opacity: 0.06,
        words: `Expected within here ${duration(step.lead_s)} after ${clock(step.time)}`,
      })),
      lines: [
        { path: before.map(position), colour: INK },
        { path: after.map(position), colour: GREY },
        { path: during.map(position), colour: ALERT, width: 4, dash: alert.causes.join() === "silence" },
        { path: origin ? [origin, ...ahead].map(position) : [], colour: EXPECTED, width: 4, dash: true },
        ...expected.map((row) => ({ path: [row, guess(row)].map(position), colour: EXPECTED, width: 1.5 })),
      ],
      points: [
        ...actual.map((fix, at) => ({ ...fix, radius: 3, colour: colourAt(at), words: clock(fix.time) })),
        ...expected.map((row) => ({
          ...guess(row),
          radius: 4,
          hollow: true,
          colour: EXPECTED,
          words: `Expected here at ${clock(row.time)}, ${duration(row.lead_s)} ahead. It was ${distance(row.error_m)} away.`,
        })),
        { lon: alert.lon, lat: alert.lat, radius: 9, colour: ALERT, label: `Alert, ${clock(alert.time)}` },
      ],
    });
    const keys = [
      [before.length, "Before", INK],
      [true, "The episode", ALERT],
      [after.length > 1, "After", GREY],
      [ahead.length || expected.length, "What was expected", EXPECTED],
      [usual_roads.length, "Usual roads", USUAL],
    ];
    map.legend({ swatches: keys.filter(([isDrawn]) => isDrawn).map((key) => key.slice(1)) });
    map.fit(movement);
  };
}
