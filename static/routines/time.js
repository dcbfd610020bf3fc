// Time spent at each destination, by weekday and by month.

import { byId, fill, h } from "../explorer/dom.js";
import { duration } from "../explorer/words.js";
import { shareStrip } from "../kit/charts/bars.js";
import { legendOf } from "../kit/parts.js";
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
    return () => fill(byId("time"), h("div.columns", null, cards));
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
    h("div.budget", null, [...Map.groupBy(rows, (row) => row[period])].map(line)),
    legendOf({ swatches }),
    h("p.hint", null, "Shares of the time spent at stops, which is given on the right."),
  );
}
