// Slots of the week and local dates, in words. They are on the subject's clock, not the project's.

import { DAY, WEEKDAYS } from "../kit/clock.js";

const DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

export function createCalendar(slotSeconds) {
  const perDay = DAY / 1000 / slotSeconds;
  const clock = (slot) => new Date(slot * slotSeconds * 1000).toISOString().slice(11, 16);
  const day = (slot) => Math.floor(slot / perDay) % 7;
  const short = (slot) => `${WEEKDAYS[day(slot)]} ${clock(slot)}`;
  return {
    slotSeconds,
    perDay,
    perWeek: 7 * perDay,
    day,
    short,
    long: (slot) => `${DAYS[day(slot)]} at ${clock(slot)}`,
    span: (first, after) =>
      `${short(first)} – ${day(first) === day(after) && after - first < perDay ? clock(after) : short(after)}`,
  };
}

/** A date such as "2025-05-05", or a month such as "2025-05". */
export function spellDate(text, parts = { day: "numeric", month: "short", year: "numeric" }) {
  const format = new Intl.DateTimeFormat("en", { timeZone: "UTC", ...parts });
  const found = new Map(
    format.formatToParts(new Date(text)).map(({ type, value }) => [type, value]),
  );
  return Object.keys(parts)
    .map((part) => found.get(part))
    .join(" ");
}

/** Joins rows of neighbouring slots that are `alike` into `{ first, after, rows }`. */
export function stretches(rows, alike) {
  const found = [];
  for (const row of rows) {
    const last = found.at(-1);
    const after = row.slot_of_week + (row.slots ?? 1);
    if (last?.after === row.slot_of_week && alike(last.rows[0], row)) {
      last.after = after;
      last.rows.push(row);
    } else found.push({ first: row.slot_of_week, after, rows: [row] });
  }
  return found;
}
