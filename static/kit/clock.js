// Times on the project's clock, whatever the browser's own zone.

import { state } from "./state.js";

export const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86400e3];
export const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const formats = {};

function offset(time) {
  const timeZone = state.project.timezone;
  formats[timeZone] ??= new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(?:([+-])(\d+):(\d+)(?::(\d+))?)?/.exec(
    formats[timeZone].format(time),
  );
  return (sign === "-" ? -1 : 1) * (hours * HOUR + minutes * MINUTE + seconds * 1000);
}

/** A Date whose UTC fields read as the local clock. */
export const toWall = (time) => new Date(time + offset(time));

/** A reading that occurs twice is the first; one that the clock skips is taken as after the change. */
export function fromWall(wall) {
  const [before, after] = [wall - offset(wall - DAY), wall - offset(+wall + DAY)];
  return +toWall(before) !== +wall && +toWall(after) === +wall ? after : before;
}

export const startOfDay = (time, days = 0) =>
  fromWall((Math.floor(toWall(time) / DAY) + days) * DAY);

export const isMidnight = (time) => startOfDay(time) === time;

export function date(time, { year = true, weekday = false } = {}) {
  const wall = toWall(time);
  const day = weekday && WEEKDAYS[(wall.getUTCDay() + 6) % 7];
  return [day, wall.getUTCDate(), MONTHS[wall.getUTCMonth()], year && wall.getUTCFullYear()]
    .filter(Boolean)
    .join(" ");
}

export const timeOfDay = (time, seconds) =>
  toWall(time)
    .toISOString()
    .slice(11, seconds ? 19 : 16);

export const dateTime = (time, seconds) => `${date(time)}, ${timeOfDay(time, seconds)}`;

/** From `start` up to `end`, with no part said twice. */
export function span(start, end) {
  const year = toWall(start).getUTCFullYear() !== toWall(end - 1).getUTCFullYear();
  const day = date(start, { weekday: true });
  const oneDay = startOfDay(start) === startOfDay(Math.max(end - 1, start));
  if (isMidnight(start) && isMidnight(end))
    return oneDay ? day : `${date(start, { year })} – ${date(end - 1)}`;
  if (oneDay) return `${day}, ${timeOfDay(start)} – ${timeOfDay(end)}`;
  if (end - start > 7 * DAY) return `${date(start, { year })} – ${date(end)}`;
  return `${date(start, { year })}, ${timeOfDay(start)} – ${dateTime(end)}`;
}

/** At most about `most` round times between two others, each with its label. */
export function ticks(start, end, most) {
  const least = (end - start) / most;
  const steps = [
    ...[1, 5, 15, 30].map((n) => n * MINUTE),
    ...[1, 3, 6, 12].map((n) => n * HOUR),
    ...[1, 2, 7, 14].map((n) => n * DAY),
  ];
  const step = steps.find((each) => each >= least);
  const found = [];
  if (step) {
    const monday = 4 * DAY;
    for (
      let wall = Math.floor((toWall(start) - monday) / step) * step + monday;
      wall <= toWall(end);
      wall += step
    ) {
      const time = fromWall(wall);
      found.push([
        time,
        wall % DAY ? timeOfDay(time) : date(time, { year: false, weekday: step <= DAY }),
      ]);
    }
  } else {
    const months =
      [1, 2, 3, 6, 12].find((each) => each * 30 * DAY >= least) ??
      12 * Math.ceil(least / (365 * DAY));
    const year = toWall(start).getUTCFullYear();
    for (let month = 0; Date.UTC(year, month) <= toWall(end); month += months) {
      found.push([
        fromWall(Date.UTC(year, month)),
        month % 12 ? MONTHS[month % 12] : String(year + month / 12),
      ]);
    }
  }
  return found.filter(([time]) => time >= start && time <= end);
}
