// Details of a leg, a driving event or a car trip: its label, why, and a click to correct it.

import { ranking } from "../../kit/charts/bars.js";
import { facts } from "../../kit/parts.js";
import { UNKNOWN } from "../activities.js";
import { dateTime, span } from "../../kit/clock.js";
import { button, h, swatch } from "../../kit/dom.js";
import { report } from "../../kit/notices.js";
import { edit } from "../project.js";
import { choose } from "../selection.js";
import { queryString, toRows } from "../server.js";
import { constants, set, state } from "../state.js";
import { TRAVEL } from "../travel.js";
import { distance, duration, percent, sentence, speed } from "../../kit/words.js";
import { listed, verdictOf } from "./facts.js";
import { asLabelled, labelRows } from "./labelling.js";

const NOTHING = "none";
const SOURCES = {
  label: "From a person",
  combined: "From context and style",
  rules: "From rules",
  context: "From context",
  style: "From style",
};
const SAID = ["start", "end", "confidence", "source", "reason"];
const VOTES = {
  context_score: "Loops from home",
  forest_score: "Style: isolation forest",
  mixture_score: "Style: adapted mixture",
};

const seconds = ({ start, end }) => (end - start) / 1000;

export function describeLeg({ name, row, related }) {
  const pace = row.distance_m != null && row.duration_s > 0 && row.distance_m / row.duration_s;
  return {
    title: `Leg of ${row.distance_m == null ? duration(row.duration_s) : distance(row.distance_m)}`,
    subtitle: span(row.start, row.end),
    body: [
      judged("mode", row, related),
      listed(name, row, [...SAID, "mode", "distance_m"], pace ? [["Mean speed", speed(pace)]] : []),
      alongside(related),
    ],
  };
}

export function describeEvent({ name, row, related }) {
  return {
    title: "Driving event",
    subtitle: dateTime(row.start, true),
    body: [
      judged("event", row, related),
      listed(name, row, [...SAID, "event"], [["Duration", duration(seconds(row))]]),
      signalsLink(row),
      alongside(related),
    ],
  };
}

export function describeRole({ row, related }) {
  const compare = () => set({ tab: "charts", table: "roles" });
  return {
    title: `Car trip of ${duration(seconds(row))}`,
    subtitle: span(row.start, row.end),
    body: [
      judged("role", row, related),
      votes(row),
      loop(row, toRows(related.loop)),
      h("p.hint.limit", null, constants.styleLimit),
      h(
        "div.row",
        null,
        button(".link", "Compare with their other trips", compare),
        signalsLink(row),
      ),
      alongside(related),
    ],
  };
}

/** The legs and the car trips at the time of the selection. */
export function alongside({ legs, roles }) {
  return [
    rowsOf("Who was driving", "role", toRows(roles), (row) => duration(seconds(row))),
    rowsOf("Legs", "mode", toRows(legs), (row) => duration(seconds(row))),
  ];
}

export function signalsLink({ subject, start }) {
  const page = state.project.analyses.find(({ name }) => name === "driving")?.page;
  const href = `${page?.url}?${queryString({ subject, at: Math.ceil(start) })}`;
  return page && h("a", { href }, "See the signals");
}

function judged(kind, computed, { label }) {
  const row = asLabelled(computed, kind);
  const { [kind]: value, source, reason, confidence: share } = row;
  const isSure = source === "label";
  const { values, colourOf } = TRAVEL[kind];
  const choice = (each, words, look = "") =>
    button(`.choice${look}`, words, () => labelRows(kind, [row], each), {
      dataset: { key: `label ${each}` },
    });
  const remove = () => edit("DELETE", `labels/${label}/`).catch(report);
  const choices = [
    !isSure && value !== UNKNOWN && choice(value, "Confirm", ".primary"),
    values
      .filter((each) => each !== value)
      .map((each) => choice(each, [swatch(colourOf(each)), sentence(each)])),
    kind === "event" && value !== NOTHING && choice(NOTHING, "Nothing happened"),
    label && row === computed && button(".link", "Remove the label", remove),
  ];
  const from = source && (SOURCES[source] ?? `From the ${source.replace("gps", "GPS")}`);
  return [
    verdictOf(
      { value, colour: colourOf(value), share, source: from, isSure },
      h("p", null, reason),
    ),
    constants.canEdit &&
      h(
        "div.labelling",
        { role: "group", ariaLabel: `Confirm or correct the ${kind}` },
        h("div.row", null, choices),
      ),
  ];
}

/** A score runs from 0, for the driver, to 1, for a passenger. */
function votes(row) {
  const vote = (score) => {
    if (score == null) return h("span.muted", null, "no vote");
    const role = score > 0.5 ? "passenger" : "driver";
    const words = ` ${sentence(role)}, ${percent(Math.max(score, 1 - score))}`;
    return score === 0.5 ? "undecided" : [swatch(TRAVEL.role.colourOf(role)), words];
  };
  const pairs = Object.entries(VOTES).map(([column, title]) => [title, vote(row[column])]);
  if (row.source === "label") pairs.push(["Without the label", sentence(row.inferred_role)]);
  return h("section", null, h("h3", null, "Each method’s vote"), facts(pairs));
}

function loop(row, trips) {
  if (!trips.length) return null;
  const decided =
    row.context_score < 0.5 ? "The loop that decided it" : "The trips that decided it";
  const title = row.context_score == null ? "Car trips while away from home" : decided;
  const show = () =>
    set({
      subjects: [row.subject],
      start: Math.floor(row.loop_start),
      end: Math.ceil(row.loop_end),
      keepView: true,
    });
  const list = rowsOf(title, "role", trips, ({ start }) => dateTime(start), row._key);
  list.append(button(".link", "Show only this time", show, { dataset: { key: "loop" } }));
  return list;
}

function rowsOf(title, kind, rows, amountOf, current) {
  const { output, colourOf } = TRAVEL[kind];
  const total = rows.reduce((sum, row) => sum + seconds(row), 0);
  const entry = (row) => ({
    name: sentence(row[kind]),
    amount: amountOf(row),
    colour: colourOf(row[kind]),
    share: seconds(row) / total,
    isCurrent: row._key === current,
    onclick: () => choose(`${output}:${row._key}`, { reveal: true }),
  });
  return ranking(title, rows.map(entry));
}
