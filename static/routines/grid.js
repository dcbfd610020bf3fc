// A week as seven rows of hours, each in the colour of its place. Missing time is blank.

import { WEEKDAYS } from "../kit/clock.js";
import { h } from "../kit/dom.js";
import { stretches } from "./calendar.js";

const MOST_SPOKEN = 40;
export const SURPRISING = 1.5; // nats: under a quarter as likely as such hours usually are

/** Rows have `slot_of_week` and `destination`, and may have `slots`, `surprise` and `opacity`. */
export function weekGrid({ calendar, places }, rows, { onPick } = {}) {
  const { perDay } = calendar;
  const days = WEEKDAYS.map(() => h("div.day"));
  const cursor = h("i.cursor");
  const extent = (first, after) => ({
    "--from": `${(100 * (first % perDay)) / perDay}%`,
    "--width": `${(100 * (after - first)) / perDay}%`,
  });

  function paint(selector, { first, after }, title = "", look = {}) {
    for (let day = calendar.day(first); day * perDay < after; day++) {
      const piece = extent(Math.max(first, day * perDay), Math.min(after, (day + 1) * perDay));
      days[day].append(h(selector, { title, style: { ...piece, ...look } }));
    }
  }

  const samePlace = (a, b) => a.destination === b.destination;
  const words = ({ first, after, rows: [{ destination }] }) =>
    `${calendar.span(first, after)}: ${places.of(destination).name}`;
  for (const stretch of stretches(rows, (a, b) => samePlace(a, b) && a.opacity === b.opacity)) {
    const [{ destination, opacity = 1 }] = stretch.rows;
    paint("i", stretch, words(stretch), { "--colour": places.of(destination).colour, opacity });
  }
  const surprising = rows.filter(({ surprise }) => surprise > SURPRISING);
  for (const stretch of stretches(surprising, () => true)) paint("i.surprising", stretch);

  days.forEach((element, day) => {
    element.onclick = ({ clientX }) => {
      const { left, width } = element.getBoundingClientRect();
      onPick?.(
        day * perDay + Math.min(Math.floor(((clientX - left) / width) * perDay), perDay - 1),
      );
    };
  });
  const spoken = stretches(rows, samePlace).slice(0, MOST_SPOKEN).map(words);
  const element = h(
    onPick ? "div.week-grid.pickable" : "div.week-grid",
    { role: "img", ariaLabel: spoken.join(". ") },
    days.map((row, day) => [h("span", null, WEEKDAYS[day]), row]),
    h(
      "div.hours",
      null,
      ["00:00", "06:00", "12:00", "18:00"].map((hour) => h("span", null, hour)),
    ),
  );

  /** Outlines a slot, or none. */
  function point(slot) {
    if (slot == null) return cursor.remove();
    for (const each of Object.entries(extent(slot, slot + 1))) cursor.style.setProperty(...each);
    days[calendar.day(slot)].append(cursor);
  }
  return { element, point };
}
