// From values to pixels, and the round values that an axis is marked with.

import { dateTime, ticks as timeTicks, timeOfDay } from "../clock.js";
import { spell } from "../words.js";

const plain = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 8 });
const SECONDS = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200,
];
const FINE_TIMES_MS = 5 * 60e3;
const KM_H = 1 / 3.6;

/** A function from a value to a pixel, with its `invert`. */
export function linear([low, high], [from, to]) {
  const slope = (to - from) / (high - low);
  const invert = (pixel) => low + (pixel - from) / slope;
  return Object.assign((value) => from + (value - low) * slope, { low, high, invert });
}

/** The least and the greatest of any finite values in the lists, or null. */
export function extentOf(lists) {
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists)
    for (const value of list) {
      if (!Number.isFinite(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  return low <= high ? [low, high] : null;
}

/** What an axis shows of an extent: with some room, but for the ends that it fixes. */
export function domainOf({ min, max, type }, [low, high], room) {
  const least = type === "time" ? 60e3 : Math.abs(low) / 10 || 1;
  const margin = high > low ? (high - low) * room : least;
  const from = min ?? (low >= 0 ? Math.max(low - margin, 0) : low - margin);
  return [from, Math.max(max ?? high + margin, from + 1e-9)];
}

export function wordsFor({ type = "number", format }, value) {
  if (format) return format(value);
  if (type === "time") return dateTime(value, true).replace(/:00$/, "");
  return type === "number" ? plain.format(value) : spell(type, value);
}

/** About `most` pairs of a value and its label. */
export function ticksOf(axis, [low, high], most) {
  const { type = "number", format } = axis;
  if (type === "time" && high - low > FINE_TIMES_MS)
    return timeTicks(low, high, most).map(([at, label]) => [at, format?.(at) ?? label]);
  const step = stepFor(type, (high - low) / most);
  const first = Math.ceil(low / step);
  const label = (value) => {
    if (format || !["time", "number"].includes(type)) return wordsFor(axis, value);
    return type === "time" ? timeOfDay(value, true) : exact.format(value);
  };
  const values = Array.from(
    { length: Math.floor(high / step + 1e-9) - first + 1 },
    (_, at) => (first + at) * step || 0,
  );
  return values.map((value) => [value, label(value)]);
}

function stepFor(type, least) {
  if (type === "time") return 1000 * stepFor("duration", least / 1000);
  if (type === "speed") return KM_H * stepFor("number", least / KM_H);
  if (type === "duration")
    return SECONDS.find((each) => each >= least) ?? 86400 * Math.ceil(least / 86400);
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((each) => each * power >= least);
}
