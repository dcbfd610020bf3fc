// Time spent at each destination, by weekday and by month.

import { WEEKDAYS } from "../kit/clock.js";
import { byId, fill, h, swatch } from "../kit/dom.js";
import { duration } from "../kit/words.js";
import { bars, shareStrip } from "../kit/charts/bars.js";
import { legendOf } from "../kit/parts.js";
import { rowTable } from "../kit/table.js";
import { spellDate } from "./calendar.js";
import { exportLinks, exportOf } from "./view.js";

const total = (rows, name) => rows.reduce((sum, row) => sum + row[name], 0);
const SPELLINGS = {
  weekday: String,
  month: (month) => spellDate(month, { month: "short", year: "numeric" }),
};

export const timePanel = () => ({
  async load(view) {
    const periods = Object.keys(SPELLINGS);
    const tables = await Promise.all(periods.map((period) => view.table(`time_by_${period}`)));
    const cards = periods.map((period, at) => budget(view, period, tables[at]));
    return () => fill(byId("time"), h("div.columns", null, cards), eachPlace(view, ...tables));
  },
});

function budget(view, period, rows) {
  const { places } = view;
  const swatches = places.swatches(rows.map((row) => row.destination));
  const line = ([when, own]) => {
    const byColour = Map.groupBy(own, (row) => places.of(row.destination).colour);
    const pieces = swatches
      .filter(([, colour]) => byColour.has(colour))
      .map(([name, colour]) => ({
        name,
        colour,
        share: total(byColour.get(colour), "share"),
        words: duration(total(byColour.get(colour), "duration_s")),
      }));
    const seen = h("span.amount", null, duration(total(own, "duration_s")));
    return [h("span", null, SPELLINGS[period](when)), shareStrip(pieces), seen];
  };
  const links = exportLinks(exportOf(view, `time_by_${period}`));
  return h(
    "section.card",
    null,
    h("div.row", null, h("h2", null, `By ${period}`), h("span.spacer"), links),
    h("div.budget", { tabIndex: 0 }, [...Map.groupBy(rows, (row) => row[period])].map(line)),
    legendOf({ swatches }),
    h("p.hint", null, "Shares of the time spent at stops, which is given on the right."),
  );
}

/** A row for every destination, and the months of the one that is picked. */
function eachPlace({ places }, byWeekday, byMonth) {
  const [list, chart] = [h("div"), h("div")];
  const rows = [...Map.groupBy(byWeekday, (row) => row.destination)].map(([id, days]) => ({
    ...places.of(id),
    total: total(days, "duration_s"),
    ...Object.fromEntries(days.map((day) => [day.weekday.slice(0, 3), day.duration_s])),
  }));
  const months = [...Map.groupBy(byMonth, (row) => row.month)];
  function onPick(place) {
    const entries = months.map(([month, own]) => ({
      label: SPELLINGS.month(month),
      amount: (own.find((row) => row.destination === place.destination)?.duration_s ?? 0) / 3600,
    }));
    const format = Math.round;
    fill(chart, bars(`Hours at ${place.name} in each month with data`, entries, { format }));
    table.pick((row) => row === place);
  }
  const titled = ({ name, colour }) => h("span", null, swatch(colour), " ", name);
  const table = rowTable(list, {
    label: "Destinations",
    size: 10,
    onPick,
    columns: [
      { name: "name", title: "Destination", cell: titled },
      { name: "total", title: "In all", type: "duration" },
      ...WEEKDAYS.map((day) => ({ name: day, title: day, type: "duration" })),
    ],
  });
  table.draw(rows.sort((a, b) => b.total - a.total));
  onPick(rows[0]);
  return h("section.card", null, h("h2", null, "Each destination"), list, chart);
}
