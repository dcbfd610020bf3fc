// Draws what a subject did against what was expected of it.

import { timeOfDay } from "../kit/clock.js";
import { distance, duration } from "../kit/words.js";
import { ALERT, DISTINCT, INK } from "../kit/palette.js";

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
    const [before, since] = [actual.slice(0, first), actual.slice(Math.max(first - 1, 0))];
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
        { path: since.map(position), colour: ALERT, width: 4 },
        { path: origin ? [origin, ...ahead].map(position) : [], colour: EXPECTED, width: 4, dash: true },
        ...expected.map((row) => ({ path: [row, guess(row)].map(position), colour: EXPECTED, width: 1.5 })),
      ],
      points: [
        ...actual.map((fix, at) => ({ ...fix, radius: 3, colour: at < first ? INK : ALERT, words: clock(fix.time) })),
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
      [true, "What it did", ALERT],
      [ahead.length || expected.length, "What was expected", EXPECTED],
      [usual_roads.length, "Its usual roads", USUAL],
    ];
    map.legend({ swatches: keys.filter(([isDrawn]) => isDrawn).map((key) => key.slice(1)) });
    map.fit(movement);
  };
}
