// A destination's details, and naming, merging and splitting it.

import { ranking } from "../../kit/charts/bars.js";
import { facts } from "../../kit/parts.js";
import { date, WEEKDAYS } from "../../kit/clock.js";
import { button, h } from "../../kit/dom.js";
import { switchLayer } from "../layers.js";
import { report } from "../../kit/notices.js";
import { edit } from "../project.js";
import { choose, chooseMoment } from "../selection.js";
import { toRows } from "../server.js";
import { constants, set, state } from "../state.js";
import {
  count,
  destinationName,
  distance,
  duration,
  number,
  placeName,
  sentence,
  spell,
  subjectName,
} from "../../kit/words.js";
import { wholeRunNote } from "./facts.js";

const MOST_NAMED = 3;
const WHY = { home: "Nights are mostly spent here.", work: "Weekday hours are mostly spent here." };
const CHANGES = { new: "New with the latest fixes", grown: "Grown with the latest fixes" };

export function describeDestination({ row, related }) {
  const title = placeName({ name: row.name, rank: row.rank });
  if (state.merging) return { title: "Merge destinations", body: merging(row) };
  const flows = toRows(related.flows);
  const visitor = ({ subject, visits, total_s, role }) => ({
    name: subjectName(subject) + (role ? ` (${role}?)` : ""),
    amount: `${count(visits, "visit")} · ${duration(total_s)}`,
    share: total_s / row.total_s,
    onclick: () => set({ subjects: [subject] }),
  });
  const flow = ({ _key, destination, trips, typical_s }) => ({
    name: destinationName(destination),
    amount: `${count(trips, "trip")} · ${duration(typical_s)}`,
    share: trips / row.visits,
    onclick: () => choose(`flows:${_key}`, { reveal: true }),
  });
  return {
    title,
    subtitle: `${count(row.visits, "visit")} by ${count(row.visitors, "subject")}`,
    body: [
      row.change && h("div", null, h("span.badge.success", null, CHANGES[row.change])),
      wholeRunNote(),
      [...Map.groupBy(toRows(related.roles), ({ role }) => role)].map(suggestion),
      constants.canEdit && editing(row),
      facts([
        ["Total time", duration(row.total_s)],
        ["Typical visit", duration(row.typical_s)],
        ["At night", spell("share", row.night_share)],
        ["First visit", date(row.first_visit)],
        ["Last visit", date(row.last_visit)],
        ["Radius", distance(row.radius_m)],
        ["Id in downloads", row.destination],
      ]),
      week(toRows(related.hours), row.timezone),
      ranking(
        row.visitors > toRows(related.visitors).length
          ? `Main visitors, of ${number(row.visitors)}`
          : row.visitors > 1
            ? "Shared by"
            : "Visitors",
        toRows(related.visitors).map(visitor),
      ),
      related.pairs && row.visitors > 1 && together(toRows(related.pairs)),
      ranking("Where they go next", flows.map(flow)),
    ],
  };
}

function suggestion([role, holders]) {
  const ticked = holders.filter(({ subject }) => state.subjects.includes(subject));
  const named = (ticked.length ? ticked : holders).slice(0, MOST_NAMED);
  const others = holders.length - named.length;
  const whose = new Intl.ListFormat("en").format([
    ...named.map(({ subject }) => subjectName(subject)),
    ...(others ? [count(others, "other")] : []),
  ]);
  return h("p.notice", null, h("strong", null, `Probably ${role} for ${whose}. `), WHY[role]);
}

/** A click on a pair shows their longest encounter. */
function together(pairs) {
  const pair = ({ one, other, times, total_s, start, end }) => ({
    name: [one, other].map(subjectName).sort().join(" and "),
    amount: `${times === 1 ? "once" : count(times, "time")} · ${duration(total_s)}`,
    share: total_s / pairs[0].total_s,
    onclick: () => chooseMoment(one, start, end),
  });
  return (
    ranking("Here together", pairs.map(pair)) ||
    h("p.muted", null, "No two of them were here at the same time.")
  );
}

function week(hours, zone) {
  const seconds = new Map(hours.map((each) => [each.hour_of_week, each.duration_s]));
  const most = Math.max(...seconds.values());
  const busiest = hours.find((each) => each.duration_s === most);
  const cell = (hour) =>
    h("i", {
      title: `${spell("hour", hour)}: ${duration(seconds.get(hour) ?? 0)}`,
      style: { "--share": `${(100 * (seconds.get(hour) ?? 0)) / most}%` },
    });
  const rows = WEEKDAYS.map((name, day) => [
    h("span", null, name),
    Array.from({ length: 24 }, (_, hour) => cell(day * 24 + hour)),
  ]);
  const axis = [h("span"), ["00", "06", "12", "18"].map((hour) => h("span.hour", null, hour))];
  const title =
    zone === state.project.timezone ? "Hours of the week" : `Hours of the week (${zone})`;
  return (
    busiest &&
    h(
      "section",
      null,
      h("h3", null, title),
      h(
        "div.week",
        { role: "img", ariaLabel: `Busiest on ${spell("hour", busiest.hour_of_week)}` },
        rows,
        axis,
      ),
    )
  );
}

function nameForm(value, action, save) {
  const input = h("input", {
    value,
    required: true,
    maxLength: 200,
    ariaLabel: "Name",
    placeholder: "Name this place",
    dataset: { key: "name" },
  });
  const onsubmit = (event) => {
    event.preventDefault();
    save(input.value).catch(report);
  };
  return h("form.naming", { onsubmit }, input, action);
}

// The run on show has the old name until it has been brought up to date.
let renamed = {};

async function rename(place, shown, name) {
  const isBehind = renamed.place === place && renamed.shown === shown;
  await edit("PATCH", `places/${place}/`, { name, was: { name: isBehind ? renamed.name : shown } });
  renamed = { place, shown, name };
}

function editing({ destination, place, name, role, visits }) {
  const run = state.project.run.id;
  const save = (given) =>
    place
      ? rename(place, name, given)
      : edit("POST", "places/", { name: given, run, destinations: [destination] });
  const split = () => edit("POST", "places/split/", { run, destination }).catch(report);
  const merge = () => {
    switchLayer("destinations", true);
    set({ merging: [destination], scale: null });
  };
  return h(
    "div.editing",
    null,
    nameForm(
      name ?? (role ? sentence(role) : ""),
      h("button", null, name ? "Rename" : "Name"),
      save,
    ),
    h(
      "div.row",
      null,
      button(".link", "Merge with…", merge),
      visits > 1 && button(".link", "Split in two", split),
      place &&
        button(".link", "Remove name", () => edit("DELETE", `places/${place}/`).catch(report)),
    ),
  );
}

function merging({ name }) {
  const destinations = state.merging;
  const save = async (given) => {
    await edit("POST", "places/", { name: given, run: state.project.run.id, destinations });
    set({ merging: null });
  };
  const leave = (id) =>
    button(".link", "Leave out", () =>
      set({ merging: destinations.filter((other) => other !== id) }),
    );
  return [
    h(
      "p",
      null,
      "Pick the other destinations on the map or in the table. They stay merged in every later run.",
    ),
    h(
      "div",
      null,
      destinations.map((id, at) =>
        h("div.item", null, h("span.name", null, destinationName(id)), at > 0 && leave(id)),
      ),
    ),
    nameForm(name ?? "", h("button.primary", { disabled: destinations.length < 2 }, "Merge"), save),
    h(
      "div",
      null,
      button(".link", "Cancel", () => set({ merging: null })),
    ),
  ];
}
