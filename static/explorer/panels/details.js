// Details of the selection. Any output's row is listed by its columns; some kinds say more.

import { ranking } from "../../kit/charts/bars.js";
import { facts } from "../../kit/parts.js";
import { dateTime, span } from "../../kit/clock.js";
import { subjectColour } from "../colours.js";
import { button, h, swatch } from "../../kit/dom.js";
import { toLatLng } from "../drawing/view.js";
import { report } from "../../kit/notices.js";
import { edit } from "../project.js";
import { choose, chooseMoment, FIX } from "../selection.js";
import { toRows } from "../server.js";
import { constants, set, state, watch } from "../state.js";
import {
  destinationName,
  distance,
  duration,
  sentence,
  speed,
  spell,
  subjectName,
} from "../../kit/words.js";
import { describeDestination } from "./destination.js";
import { listed, wholeRunNote } from "./facts.js";
import { alongside, describeEvent, describeLeg, describeRole, signalsLink } from "./journey.js";
import { showPart } from "./panel.js";
import { describeStop } from "./stop.js";

const KINDS = {
  [FIX]: fix,
  flags: flagged,
  stays: describeStop,
  activities: describeStop,
  trips: trip,
  legs: describeLeg,
  events: describeEvent,
  roles: describeRole,
  drives: drive,
  paths: route,
  flows: route,
  destinations: describeDestination,
};

export function mountDetails() {
  watch(["picked", "form", "merging", "labelled", "subjects", "start"], () => {
    const { picked, form } = state;
    if (!picked || form) return showPart("details");
    const { title, subtitle, body } = (KINDS[picked.name] ?? anyRow)(picked);
    showPart("details", {
      title,
      subtitle,
      body: h("div.body", null, picked.row.subject && who(picked.row.subject), body),
    });
  });
}

function who(id) {
  const isAlone = state.project.subjects.size === 1 || String(state.subjects) === id;
  return h(
    "div.row.who",
    null,
    swatch(subjectColour(id)),
    h("strong.name", null, subjectName(id)),
    state.project.subjects.get(id)?.simulated && h("span.badge.warning", null, "simulated"),
    !isAlone && button(".link", "Show alone", () => set({ subjects: [id] })),
  );
}

function anyRow({ name, row }) {
  return { title: state.project.run.outputs[name].title, body: listed(name, row) };
}

function trip({ name, row, related }) {
  const open = [row.open_start && "start", row.open_end && "end"].filter(Boolean);
  return {
    title: `Trip of ${distance(row.distance_m)}`,
    subtitle: span(row.start, row.end),
    body: [
      open.length > 0 &&
        h(
          "p.notice.warning",
          null,
          `Open trip: recording broke off, so its true ${open.join(" and ")} ${open[1] ? "are" : "is"} unknown.`,
        ),
      listed(name, row, ["start", "end", "distance_m", "open_start", "open_end", "path"]),
      alongside(related),
      paths(related.paths, row.path),
    ],
  };
}

function drive({ name, row, related }) {
  return {
    title: "Drive",
    subtitle: span(row.start, row.end),
    body: [listed(name, row, ["start", "end"]), signalsLink(row), alongside(related)],
  };
}

function route({ name, row, related }) {
  return {
    title: `${destinationName(row.origin)} → ${destinationName(row.destination)}`,
    subtitle: name === "flows" ? "Flow" : "Path",
    body: [wholeRunNote(), listed(name, row, ["path"]), paths(related.paths, row.path)],
  };
}

function paths(table, current) {
  const entries = toRows(table).map(({ _key, path, share, typical_s, distance_m }) => ({
    name: `${spell("share", share)} of trips`,
    amount: `${distance(distance_m)} · ${duration(typical_s)}`,
    share,
    isCurrent: path === current,
    onclick: () => choose(`paths:${_key}`, { reveal: true }),
  }));
  return ranking("Paths between these places", entries);
}

function fix({ row }) {
  const { lat, lng } = toLatLng(row._x, row._y).wrap();
  return {
    title: "Fix",
    subtitle: dateTime(row.time, true),
    body: [
      facts([
        ["Speed from the last fix", speed(row.speed)],
        ["Longitude", spell("degrees", lng)],
        ["Latitude", spell("degrees", lat)],
      ]),
      h(
        "div",
        null,
        button(".link", "Show its stop or trip", () =>
          chooseMoment(row.subject, row.time, row.time),
        ),
      ),
      verdict(row, "flag", "Flag this fix", "It is left out of analyses, and never deleted."),
    ],
  };
}

function flagged({ name, row }) {
  return {
    title: `Flagged: ${sentence(row.flag).toLowerCase()}`,
    subtitle: dateTime(row.time, true),
    body: [
      h("p", null, constants.reasons[row.flag], " It is left out of analyses."),
      listed(name, row, ["time", "flag"]),
      verdict(row, "keep", "Keep this fix", "Your choice overrules every rule."),
    ],
  };
}

function verdict({ subject, time }, choice, label, hint) {
  // A Date holds no microseconds, so the mark spans the whole millisecond.
  const [start, end] = [Math.floor(time), Math.ceil(time)].map((each) => new Date(each));
  const mark = () =>
    edit("POST", "marks/", { subject, start, end, verdict: choice }).then(
      () => choose(null),
      report,
    );
  return constants.canEdit && h("div.field", null, button("", label, mark), h("small", null, hint));
}
