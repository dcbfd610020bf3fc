// Values as people write them.

import { dateTime, WEEKDAYS } from "./clock.js";
import { state } from "./state.js";

const plain = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const rough = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 2,
  maximumFractionDigits: 0,
  roundingPriority: "morePrecision",
});
const short = new Intl.NumberFormat("en", { notation: "compact" });

export const number = plain.format;
export const compact = (value) => (value < 10_000 ? number(value) : short.format(value));
export const count = (amount, one, many = `${one}s`) =>
  `${number(amount)} ${amount === 1 ? one : many}`;
export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export function duration(seconds) {
  const pair = (total, size, large, small) =>
    [large(Math.floor(total / size)), total % size && `${total % size} ${small}`]
      .filter(Boolean)
      .join(" ");
  const [minutes, hours] = [Math.round(seconds / 60), Math.round(seconds / 3600)];
  if (seconds < 59.5) return `${Math.round(seconds)} s`;
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 48 * 60) return pair(minutes, 60, (whole) => `${whole} h`, "min");
  if (hours < 10 * 24) return pair(hours, 24, (whole) => `${whole} days`, "h");
  return count(Math.round(hours / 24), "day");
}

export const distance = (metres) =>
  metres < 999.5 ? `${Math.round(metres)} m` : `${rough.format(metres / 1000)} km`;
export const percent = (share) =>
  share == null ? "–" : share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
export const speed = (mps) => `${rough.format(mps * 3.6)} km/h`;
export const subjectName = (id) => state.project.subjects.get(id)?.name ?? "Unknown subject";

/** A destination with no name goes by what it seems to be, or else by its rank in time spent. */
export const placeName = ({ name, role, rank }) =>
  name ?? (role ? `${sentence(role)}?` : `Place ${rank}`);
export const destinationName = (id) =>
  placeName(state.project.places.get(+id) ?? { name: "Unknown place" });

/** What a job is doing and, if that is known and long, how much longer it needs. */
export function doing({ state: stage, note, remaining_s }) {
  if (stage === "queued") return "Waiting its turn…";
  const left = remaining_s >= 60 && `about ${duration(60 * Math.round(remaining_s / 60))} left`;
  return [note || "Working…", left].filter(Boolean).join(" · ");
}

const BY_TYPE = {
  subject: subjectName,
  destination: destinationName,
  time: dateTime,
  duration,
  distance,
  speed,
  number,
  acceleration: (mps2) => `${rough.format(mps2)} m/s²`,
  angle: (degrees) => `${Math.round(degrees)}°`,
  degrees: (degrees) => degrees.toFixed(5),
  share: percent,
  boolean: (yes) => (yes ? "Yes" : "No"),
  flag: sentence,
  hour: (hour) => `${WEEKDAYS[Math.floor(hour / 24)]} ${String(hour % 24).padStart(2, "0")}:00`,
};

/** `type` is a column's, as the server describes it. */
export const spell = (type, value) => (value == null ? "–" : (BY_TYPE[type] ?? String)(value));

export const isNumeric = (type) =>
  ["duration", "distance", "speed", "acceleration", "number", "angle", "degrees", "share"].includes(
    type,
  );
