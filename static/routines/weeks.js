// Which weeks were unusual, and which hours made them so.

import { DAY, WEEKDAYS } from "../kit/clock.js";
import { button, byId, fill, h } from "../kit/dom.js";
import { count, duration } from "../kit/words.js";
import { shading } from "../kit/palette.js";
import { legendOf } from "../kit/parts.js";
import { address, setAddress } from "../kit/project.js";
import { rowTable } from "../kit/table.js";
import { spellDate, stretches } from "./calendar.js";
import { SURPRISING, weekGrid } from "./grid.js";
import { nats, natsColumn } from "./scores.js";
import { exportLinks, exportOf, Missing } from "./view.js";

const WARMTH = ["#d9e7ea", "#f6c667", "#e4732b", "#8c1d18"];
const warmth = shading(WARMTH);
const HOTTEST = 4; // nats a slot
// A day's surprise is averaged as if it also had this share of a day of ordinary time.
const ORDINARY_SHARE = 0.25;
const [MOST_REASONS, MANY_WEEKS] = [4, 28];

const sum = (rows) => rows.reduce((total, { surprise }) => total + surprise, 0);

/** The least surprising weeks among those that are well observed, and then the others. */
export function byTypicality(weeks) {
  const fullest = Math.max(...weeks.map((week) => week.observed_s));
  const isThin = (week) => week.observed_s < 0.6 * fullest;
  return weeks.toSorted((a, b) => isThin(a) - isThin(b) || a.surprise - b.surprise);
}

export function weeksPanel() {
  let choose;
  const table = rowTable(byId("weeks-table"), {
    label: "Weeks",
    size: 10,
    onPick: (week) => choose(week),
    columns: [
      { name: "monday", title: "Week of", cell: titleOf },
      { name: "observed_s", title: "Observed", type: "duration" },
      natsColumn("surprise", "Surprise"),
      natsColumn("log_likelihood", "Non-Markovian"),
      natsColumn("markovian_log_likelihood", "Markovian"),
    ],
  });
  fill(
    byId("weeks-key"),
    legendOf({ ramp: WARMTH, ends: ["As usual", "Surprising"] }),
    h(
      "span.hint",
      null,
      "Each column is a week. Blank days have no data. ▲ marks an unusual week.",
    ),
  );

  function draw(view, weeks, slots) {
    const slotsOf = Map.groupBy(slots, (slot) => slot.monday);
    const ranked = weeks.toSorted((a, b) => b.unusual - a.unusual || b.surprise - a.surprise);
    const unusual = weeks.filter((week) => week.unusual).length;
    const columns = weeks.map((week, at) =>
      column(view, week, weeks[at - 1], slotsOf.get(week.monday), () => choose(week)),
    );
    function mark(week) {
      columns.forEach((each, at) =>
        Object.assign(each, {
          ariaPressed: weeks[at] === week,
          tabIndex: weeks[at] === week ? 0 : -1,
        }),
      );
      table.pick((row) => row === week);
      const title = week === ranked[0] ? "The least typical week" : "The chosen week";
      fill(byId("weeks-chosen"), described(view, title, week, slotsOf.get(week.monday)));
    }
    choose = (week) => {
      mark(week);
      setAddress({ week: week.monday });
    };

    byId("weeks-verdict").textContent = unusual
      ? `${unusual} of ${count(weeks.length, "week")} ${unusual === 1 ? "was" : "were"} unusual`
      : `None of ${count(weeks.length, "week")} stands out`;
    const calendar = byId("weeks-calendar");
    const weekdays = WEEKDAYS.map((day) => h("span", null, day));
    fill(calendar, h("div.weekdays", { ariaHidden: true }, weekdays), columns);
    calendar.classList.toggle("long", weeks.length > MANY_WEEKS);
    calendar.onkeydown = ({ key, target }) => {
      const neighbour = columns[columns.indexOf(target) + { ArrowLeft: -1, ArrowRight: 1 }[key]];
      neighbour?.focus();
      neighbour?.click();
    };
    const [typical] = byTypicality(weeks);
    fill(
      byId("weeks-typical"),
      described(view, "A typical week", typical, slotsOf.get(typical.monday)),
    );
    fill(
      byId("weeks-export"),
      exportLinks(exportOf(view, "weeks", "Weeks"), exportOf(view, "routine_slots", "Slots")),
    );
    table.draw(ranked);
    mark(weeks.find((week) => week.monday === address("week")) ?? ranked[0]);
  }

  return {
    async load(view) {
      const [weeks, slots] = await Promise.all([view.table("weeks"), view.table("routine_slots")]);
      if (!weeks.length)
        throw new Missing(
          "Too few weeks",
          "Each week is scored against the others, which must hold 24 hours of stops.",
        );
      return () => draw(view, weeks, slots);
    },
  };
}

const titleOf = ({ monday, unusual }) =>
  h("span", null, spellDate(monday), " ", unusual && h("span.badge.error", null, "unusual"));

function column({ calendar }, week, before, slots, onclick) {
  const byDay = Map.groupBy(slots, (slot) => calendar.day(slot.slot_of_week));
  const cell = (_, day) => {
    const seen = byDay.get(day);
    const surprise = seen && sum(seen) / (seen.length + ORDINARY_SHARE * calendar.perDay);
    return h("i", seen && { style: { "--colour": warmth(surprise / HOTTEST) } });
  };
  const [month, year] = [7, 4].map((n) => before?.monday.slice(0, n) !== week.monday.slice(0, n));
  const gap = before && Date.parse(week.monday) - Date.parse(before.monday) > 7 * DAY;
  const label = spellDate(week.monday, year ? { year: "numeric" } : { month: "short" });
  const words = `Week of ${spellDate(week.monday)}: surprise ${nats(week.surprise)}`;
  return button(
    gap || (month && before) ? ".after-gap" : "",
    [month && h("small", null, label), WEEKDAYS.map(cell), h("b", null, week.unusual ? "▲" : "")],
    onclick,
    { title: words, ariaLabel: words + (week.unusual ? ", unusual" : "") },
  );
}

function described(view, title, week, slots) {
  const { calendar, places } = view;
  const surprising = slots.filter(({ surprise }) => surprise > SURPRISING);
  const reasons = stretches(surprising, (a, b) => a.destination === b.destination)
    .toSorted((a, b) => sum(b.rows) - sum(a.rows))
    .slice(0, MOST_REASONS)
    .map(({ first, after, rows }) => {
      const [{ destination }] = rows;
      const expected = new Set(rows.map((row) => row.expected)).difference(new Set([destination]));
      const names = [...expected].slice(0, 2).map((id) => places.of(id).name);
      const instead = names.length ? `, in place of ${names.join(" or ")}` : "";
      const when = h("strong", null, calendar.span(first, after));
      return h("li", null, when, ` at ${places.of(destination).name}${instead}`);
    });
  return [
    h("div.row", null, h("h2", null, title), h("span.spacer"), titleOf(week)),
    weekGrid(view, slots).element,
    legendOf({ swatches: places.swatches(slots.map((slot) => slot.destination)) }),
    h(
      "p.muted",
      null,
      `${duration(week.observed_s)} observed. `,
      reasons.length ? "Underlined hours were surprising:" : "No hour was surprising.",
    ),
    reasons.length > 0 && h("ul.reasons", null, reasons),
  ];
}
