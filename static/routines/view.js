// What one run says of one subject: its tables, and names and colours for its places.

import { h } from "../kit/dom.js";
import { placeName } from "../kit/words.js";
import { DISTINCT, GREY } from "../kit/palette.js";
import { get, output, url } from "../kit/project.js";
import { createCalendar } from "./calendar.js";

const EVERY_ROW = 1_000_000;
const COLOURED = 8;
const ELSEWHERE = { destination: null, name: "Elsewhere", colour: "#cfd8dc" };
const OTHERS = { name: "Other places", colour: GREY };

/** There is nothing to show, for a reason that people can act on. */
export class Missing extends Error {
  constructor(title, text) {
    super(text);
    this.title = title;
  }
}

export const paramsOf = (run, name) => run.steps.find(({ analysis }) => analysis === name).params;

export async function viewOf(run, subject, analysis) {
  const params = paramsOf(run, analysis);
  const kept = new Map();
  const table = (name, whose = subject.id) => {
    const forget = (error) => Promise.reject(error, kept.delete(name));
    if (!kept.has(name))
      kept.set(name, output(run, name, { subject: whose, limit: EVERY_ROW }).catch(forget));
    return kept.get(name);
  };
  const [destinations, visitors] = await Promise.all([
    table("destinations", params.as_group ? null : subject.id),
    table("visitors"),
  ]);
  return { run, subject, params, table, places: createPlaces(destinations, visitors) };
}

export async function routineView(run, subject, analysis) {
  const [view, [card]] = await Promise.all([
    viewOf(run, subject, analysis),
    output(run, "routines", { subject: subject.id }),
  ]);
  const whose = { run: run.id, subject: subject.id };
  if (view.params.members?.includes(subject.id) === false)
    throw new Missing(
      "Not among those chosen",
      "Add it under Settings, or choose one of them: Compare then scores this subject too.",
    );
  if (!card?.weeks)
    throw new Missing(
      "Too little for a routine",
      card?.note ?? "This subject had no stops when routines were last fitted.",
    );
  return Object.assign(view, {
    card,
    whose,
    calendar: createCalendar(view.params.slot_s),
    ask: async (question, query, signal) =>
      (await get(`routines/${question}/`, { ...whose, ...query }, signal)).results,
  });
}

/** The subject's own places come first, by the time spent there, and the first few have colours. */
function createPlaces(destinations, visitors) {
  const own = new Map(visitors.map((each) => [each.destination, each]));
  const spent = ({ destination }) => own.get(destination)?.total_s ?? 0;
  const all = destinations
    .toSorted((a, b) => spent(b) - spent(a))
    .map(({ destination, lon, lat, ...row }, at) => {
      const name = placeName({ ...row, role: own.get(destination)?.role });
      return { destination, lon, lat, name, colour: at < COLOURED ? DISTINCT[at] : GREY };
    });
  const byId = new Map(all.map((place) => [place.destination, place]));
  const of = (id) => byId.get(id) ?? ELSEWHERE;
  /** A legend's swatches for the places with these ids. */
  function swatches(ids) {
    const shown = new Set(ids.map((id) => of(id).colour));
    return [...all.slice(0, COLOURED), OTHERS, ELSEWHERE]
      .filter(({ colour }) => shown.has(colour))
      .map(({ name, colour }) => [name, colour]);
  }
  return { all, of, swatches };
}

/** Links to download, from `[label, path, query]`. */
export const exportLinks = (...links) =>
  h(
    "span.exports",
    null,
    "Export",
    links.map(([label, path, query]) => h("a", { href: url(path, query) }, label)),
  );

export const exportOf = ({ run, subject }, name, label = "CSV", format = "csv") => [
  label,
  `runs/${run.id}/outputs/${name}/`,
  { subject: subject.id, format },
];
